//! The judge of packages on the shapes of real packages, scaled down and renamed.

use crate::PackageStatus::{Broken, Limited, NotApplicable, Ready, Unknown};
use crate::testing::{environment, image, ptx_requirement};
use crate::*;
use std::sync::Arc;

/// Some modules with the same targets.
#[derive(Clone, Copy)]
struct Modules {
    count: usize,
    size: u64,
    /// As `80 90a p90@8.8`, where `p` is PTX with its version.
    targets: &'static str,
    section: &'static str,
    is_idle: bool,
}

const fn modules(count: usize, size: u64, targets: &'static str) -> Modules {
    Modules {
        count,
        size,
        targets,
        section: ".nv_fatbin",
        is_idle: false,
    }
}

impl Modules {
    fn as_data(self) -> Self {
        Self {
            section: ".rodata",
            ..self
        }
    }

    fn idle(self) -> Self {
        Self {
            is_idle: true,
            ..self
        }
    }

    fn at(self, offset: u64) -> Module {
        let sized = |word| Image::new(requirement(word), self.size).with_idle(self.is_idle);
        let images = self.targets.split(' ').map(sized).collect();
        Module::new(Container::FatBinary, offset, 1, images).with_section(self.section.into())
    }
}

fn requirement(word: &str) -> Requirement {
    match word.strip_prefix('p').and_then(|ptx| ptx.split_once('@')) {
        Some((target, version)) => Requirement::Ptx(ptx_requirement(target, version)),
        None => Requirement::Cubin(CubinRequirement::new(word.parse().unwrap())),
    }
}

const GENERAL: Modules = modules(5, 100, "70 75 80 89 90");

/// A library in the folder `env`, which the caller named.
fn library(path: &str, contents: &[Modules]) -> File {
    let each = contents
        .iter()
        .flat_map(|modules| std::iter::repeat_n(modules, modules.count));
    let all = (1..)
        .zip(each)
        .map(|(offset, modules)| modules.at(offset))
        .collect();
    File::new(format!("env/{path}"), all, Vec::new()).with_input("env")
}

fn loose(path: &str, target: &str) -> File {
    let module = Module::new(Container::Bare, 0, 1, vec![image(requirement(target))]);
    File::new(format!("env/{path}"), vec![module], Vec::new()).with_input("env")
}

fn unreadable(path: &str) -> File {
    let gap = Error::new(ErrorKind::Damaged, "cut short");
    File::new(format!("env/{path}"), Vec::new(), vec![gap]).with_input("env")
}

fn package(name: &str, files: impl IntoIterator<Item = File>) -> Statement {
    let package = Arc::new(Package {
        name: name.into(),
        ..Package::default()
    });
    let files = files
        .into_iter()
        .map(|file| file.with_package(package.clone()));
    Statement::new(files.collect(), [package])
}

fn together(mut first: Statement, second: Statement) -> Statement {
    first.append(second);
    first
}

fn status(input: &Statement, machine: &str) -> PackageStatus {
    input.assess(&environment(machine)).status()
}

fn status_with(input: &Statement, machine: &str, policy: &Policy) -> PackageStatus {
    let judge = PackageJudge::new(input, policy, Catalog::builtin());
    judge.assess(&environment(machine)).status()
}

fn one_library(contents: &[Modules]) -> Statement {
    package("k", [library("k/_C.so", contents)])
}

#[test]
fn a_module_for_newer_gpus_is_left_out() {
    let input = one_library(&[GENERAL, modules(1, 900, "90")]);
    let assessment = input.assess(&environment("l4"));
    assert_eq!(assessment.status(), Ready);
    assert!(assessment.verdict().files()[0].is_expected());
    assert_eq!(assessment.verdict().outcome(), Outcome::Partial);

    let left_out = &assessment.packages()[0].left_out()[0];
    assert_eq!(left_out.code(), LeftOutCode::OtherGpus);
    assert_eq!(left_out.basis(), Basis::Structure);
    assert_eq!(left_out.module_count(), 1);
}

#[test]
fn a_strict_judge_infers_nothing() {
    let input = one_library(&[GENERAL, modules(1, 100, "90")]);
    let strict = Policy::new().with_strict(true).with_optional(&["k".into()]);
    assert_eq!(status_with(&input, "l4", &strict), Limited);
}

#[test]
fn units_that_were_left_on_old_targets_are_a_problem() {
    let one = one_library(&[GENERAL, modules(1, 100, "80")]);
    assert_eq!(status(&one, "h100"), Limited);

    let several = one_library(&[
        GENERAL,
        modules(2, 100, "80"),
        modules(1, 100, "75"),
        modules(1, 1, "p52@7.0"),
    ]);
    assert_eq!(status(&several, "h100"), Limited);
}

#[test]
fn an_old_target_is_deliberate_beside_modules_for_other_gpus() {
    let input = one_library(&[GENERAL, modules(7, 100, "75"), modules(19, 100, "90a")]);
    assert_eq!(status(&input, "h100"), Ready);
    assert_eq!(status(&input, "a100"), Ready);
    assert_eq!(status(&input, "p100"), Broken);
}

#[test]
fn general_modules_that_stop_early_are_a_problem_even_then() {
    let input = one_library(&[GENERAL, modules(1, 100, "70 75 80"), modules(3, 100, "90a")]);
    assert_eq!(status(&input, "h100"), Limited);
}

#[test]
fn a_gpu_that_general_modules_skip_is_deliberate_only_beside_specialised_ones() {
    let skipping = modules(1, 100, "70 75 90");
    assert_eq!(status(&one_library(&[GENERAL, skipping]), "a100"), Limited);

    let picking = one_library(&[GENERAL, skipping, modules(3, 100, "90a")]);
    assert_eq!(status(&picking, "a100"), Ready);
}

#[test]
fn two_units_for_two_gpus_run_on_neither() {
    for first_size in [10, 1000] {
        let input = one_library(&[modules(1, first_size, "80"), modules(1, 100, "90")]);
        assert!(status(&input, "a100") >= Limited);
        assert!(status(&input, "h100") >= Limited);
    }
}

#[test]
fn data_for_other_gpus_is_left_out() {
    let input = one_library(&[GENERAL, modules(60, 100, "75").as_data()]);
    assert_eq!(status(&input, "h100"), Ready);
}

#[test]
fn code_for_this_gpu_that_the_driver_refuses_is_never_left_out() {
    let too_new = modules(1, 1, "p80@8.8");
    for refused in [too_new, too_new.as_data()] {
        let input = one_library(&[GENERAL, modules(9, 100, "90a"), refused]);
        assert_eq!(status(&input, "h100@570"), Broken);
        assert_eq!(status(&input, "h100@580"), Ready);
    }
}

#[test]
fn a_module_that_does_nothing_fails_nothing_and_needs_no_driver() {
    let input = one_library(&[GENERAL, modules(1, 1, "p52@8.7").idle()]);
    assert_eq!(status(&input, "a100@535"), Ready);

    let assessment = input.assess(&environment("a100"));
    assert_eq!(assessment.min_driver().unwrap().to_string(), "450");
    assert_eq!(assessment.route(), Some(Route::Native));
}

#[test]
fn a_few_old_modules_do_not_keep_a_dropped_gpu_supported() {
    let input = one_library(&[
        modules(8, 3000, "75 80 90a 100f 120"),
        modules(26, 100, "50 60 70 75 80 90 100 120"),
        modules(5, 1000, "90a"),
    ]);
    assert_eq!(status(&input, "p100"), Broken);
    assert_eq!(status(&input, "v100"), Broken);
    assert_eq!(status(&input, "t4"), Ready);
}

#[test]
fn a_small_baseline_under_faster_tiers_supports_its_gpus() {
    let input = one_library(&[
        modules(3, 8, "75 80 90a 100f 120"),
        modules(11, 300, "80 90a 100f 120"),
        modules(11, 120, "90a"),
    ]);
    assert_eq!(status(&input, "t4"), Ready);
    assert_eq!(status(&input, "v100"), Broken);
}

#[test]
fn a_library_of_per_gpu_modules_supports_the_gpus_that_have_a_set() {
    let input = one_library(&[
        modules(229, 5000, "100a").as_data(),
        modules(65, 7000, "90a"),
        modules(1, 78000, "52 80 p52@8.0"),
        modules(23, 900, "80 86 90 120"),
        modules(1, 1800, "80 86 89 90 100 120"),
    ]);
    assert_eq!(status(&input, "t4"), Broken);
    assert_eq!(status(&input, "l4"), Ready);
    assert_eq!(status(&input, "b200"), Ready);
}

#[test]
fn a_scrap_that_runs_anywhere_does_not_stand_in_for_a_set() {
    for scrap in ["p52@7.0", "60 70 75 80 90"] {
        let sets = [
            modules(8, 100, "80"),
            modules(8, 100, "90"),
            modules(1, 10, scrap),
        ];
        assert_eq!(status(&one_library(&sets), "t4"), Broken, "{scrap}");
        assert_eq!(status(&one_library(&sets), "a100"), Ready, "{scrap}");
        assert_eq!(status(&one_library(&sets), "h100"), Ready, "{scrap}");
    }
}

#[test]
fn the_catalogs_name_for_a_library_does_not_make_up_for_missing_code() {
    let sets = [
        modules(20, 100, "80"),
        modules(20, 100, "90"),
        modules(1, 10, "p52@7.0"),
    ];
    let input = package("k", [library("libcusparseLt.so.0", &sets)]);
    assert_eq!(status(&input, "t4"), Broken);
}

#[test]
fn ptx_that_skips_the_gpu_is_excused_only_in_a_library_known_to_pick_a_substitute() {
    let skipping = modules(2, 100, "60 p60@8.7 90");
    let substitute = modules(2, 100, "80");
    let on_old_driver =
        |name, contents: &[Modules]| status(&package("k", [library(name, contents)]), "a100@535");

    let known = "libcusparse.so.12";
    assert_eq!(
        on_old_driver(known, &[GENERAL, skipping, substitute]),
        Ready
    );
    assert_eq!(
        on_old_driver("libk.so", &[GENERAL, skipping, substitute]),
        Broken
    );
    assert_eq!(on_old_driver(known, &[GENERAL, skipping]), Broken);

    let relies_on_ptx = modules(2, 100, "60 p60@8.7");
    assert_eq!(
        on_old_driver(known, &[GENERAL, relies_on_ptx, substitute]),
        Broken
    );
}

#[test]
fn a_pinned_library_is_an_accelerator_only_beside_others_that_load() {
    let hopper = || library("k/_hopper.so", &[modules(9, 900, "90a")]);
    let input = package("k", [library("k/_C.so", &[GENERAL]), hopper()]);
    assert_eq!(status(&input, "l4"), Ready);
    assert_eq!(status(&package("k", [hopper()]), "l4"), Broken);
}

#[test]
fn a_narrow_library_that_lacks_the_gpu_limits_its_package_however_large() {
    let attention = library("k/_vllm_fa2_C.so", &[modules(52, 9000, "80 p80@8.8")]);
    let input = package("k", [library("k/_C.so", &[GENERAL]), attention]);
    assert_eq!(status(&input, "t4"), Limited);

    let assessment = input.assess(&environment("h100@570"));
    let problem = &assessment.packages()[0].problems()[0];
    assert_eq!(problem.status(), Broken);
    assert_eq!(problem.files()[0].known_name(), Some("FlashAttention 2"));
    assert_eq!(problem.fix(), Some("use driver 575.51.03 or later"));
}

#[test]
fn a_small_neighbour_does_not_save_the_main_library() {
    let input = package(
        "k",
        [
            library("k/libmain.so", &[modules(39, 1000, "70 75 80 90 100")]),
            library("k/liblinalg.so", &[modules(10, 100, "50 60 70 80 90 100")]),
        ],
    );
    let assessment = input.assess(&environment("p100"));
    assert_eq!(assessment.status(), Broken);
    assert_eq!(
        assessment.packages()[0].problems()[0].fix(),
        Some("use another release or build of k")
    );
}

#[test]
fn the_best_build_of_a_library_counts() {
    let input = package(
        "k",
        [
            library("k/lib_cuda124.so", &[modules(1, 100, "p70@8.4")]),
            library("k/lib_cuda130.so", &[modules(1, 100, "p75@9.0")]),
            unreadable("k/lib_xpu.so"),
        ],
    );
    let assessment = input.assess(&environment("a100@550"));
    assert_eq!(assessment.status(), Ready);
    let mut messages = assessment.packages()[0]
        .left_out()
        .iter()
        .map(LeftOut::message);
    assert!(messages.any(|message| message.ends_with("k/lib_cuda124.so counts")));

    let assessment = input.assess(&environment("a100@470"));
    assert_eq!(assessment.status(), Broken);
    assert_eq!(
        assessment.packages()[0].problems()[0]
            .better_driver()
            .unwrap()
            .to_string(),
        "550.54.14"
    );
}

#[test]
fn loose_files_of_a_package_are_a_family() {
    let input = package("k", [loose("k/a.cubin", "80"), loose("k/b.cubin", "90a")]);
    assert_eq!(status(&input, "h100"), Ready);
    assert_eq!(status(&input, "t4"), Broken);
}

#[test]
fn outside_a_package_only_paths_that_name_targets_make_a_family() {
    let of = |files: [File; 2]| Statement::new(files.to_vec(), []);
    let named = of([loose("sm80/a.cubin", "80"), loose("sm90/b.cubin", "90")]);
    assert_eq!(status(&named, "h100"), Ready);
    assert_eq!(
        named.assess(&environment("h100")).packages()[0].name(),
        "env/*"
    );

    let unnamed = of([loose("a.cubin", "80"), loose("b.cubin", "90")]);
    assert_eq!(status(&unnamed, "h100"), Broken);
}

#[test]
fn files_that_are_named_one_by_one_are_each_wanted() {
    let files = [
        loose("sm80/a.cubin", "80").with_input("env/sm80/a.cubin"),
        loose("sm90/a.cubin", "90").with_input("env/sm90/a.cubin"),
    ];
    assert_eq!(status(&Statement::new(files.to_vec(), []), "h100"), Broken);
    assert!(status(&package("k", files), "h100") >= Limited);
}

#[test]
fn what_is_not_run_does_not_count() {
    let old = [modules(1, 100, "52")];
    let input = package(
        "k",
        [
            library("k/_C.so", &[GENERAL]),
            library("k/libk.a!/k.o", &old),
            library("k/tests/sample.so", &old),
            unreadable("k/tests/sample.zip"),
        ],
    );
    assert_eq!(status(&input, "h100"), Ready);

    let only_static = package("k", [library("k/libk.a!/k.o", &old)]);
    assert_eq!(status(&only_static, "h100"), Broken);
}

#[test]
fn a_gap_counts_only_where_it_could_hide_gpu_code() {
    let working = || one_library(&[GENERAL]);
    let beside = |file| together(working(), package("other", [file]));
    assert_eq!(status(&beside(unreadable("other/a.lzma")), "h100"), Ready);
    assert_eq!(status(&beside(unreadable("other/_C.so")), "h100"), Unknown);

    let in_same_package = package(
        "k",
        [library("k/_C.so", &[GENERAL]), unreadable("k/a.lzma")],
    );
    assert_eq!(status(&in_same_package, "h100"), Unknown);

    let in_no_package = together(working(), Statement::new(vec![unreadable("a.whl")], []));
    assert_eq!(status(&in_no_package, "h100"), Unknown);
}

#[test]
fn one_package_does_not_excuse_another_but_the_user_can() {
    let extension = package("Old_Ext", [library("ext/_ops.so", &[modules(1, 10, "80")])]);
    let input = together(one_library(&[GENERAL]), extension);
    assert_eq!(status(&input, "h100"), Broken);

    for entry in ["old-ext", "old*", "_ops.so", "ext/*"] {
        let policy = Policy::new().with_optional(&[entry.into()]);
        assert_eq!(status_with(&input, "h100", &policy), Ready, "{entry}");
    }
}

#[test]
fn an_optional_entry_that_matches_nothing_is_reported() {
    let input = one_library(&[GENERAL]);
    let policy = Policy::new().with_optional(&["k".into(), "kk".into()]);
    let judge = PackageJudge::new(&input, &policy, Catalog::builtin());
    assert_eq!(judge.unmatched_entries(), ["kk"]);
}

#[test]
fn a_package_is_optional_only_beside_a_caller_that_tests_the_gpu() {
    let kernels = |target| package("flashinfer-cubin", [loose("f/a.cubin", target)]);
    let with_caller = |target| {
        together(
            kernels(target),
            package("vllm", [library("v/_C.so", &[GENERAL])]),
        )
    };

    assert_eq!(status(&kernels("100f"), "h100"), Broken);
    assert_eq!(status(&with_caller("100f"), "h100"), Ready);
    assert_eq!(status(&with_caller("p90@9.0"), "h100@570"), Broken);
}

#[test]
fn the_driver_does_not_matter_to_a_package_that_is_never_used_on_the_gpu() {
    let contents = [modules(20, 100, "80 90"), modules(1, 10, "p52@8.7")];
    let input = together(
        package("nvidia-cusparselt-cu12", [library("libk.so", &contents)]),
        package("torch", [library("t/_C.so", &[GENERAL])]),
    );
    assert_eq!(status(&input, "t4@535"), Ready);
    assert_eq!(status(&input, "a100@535"), Broken);
}

#[test]
fn a_vendors_word_outranks_code_that_happens_to_load() {
    let input = package("nvidia-cusparselt-cu12", [library("libk.so", &[GENERAL])]);
    assert_eq!(status(&input, "t4"), Broken);
    assert_eq!(status(&input, "a100"), Ready);
}

#[test]
fn another_vendors_build_does_not_apply() {
    let input = one_library(&[GENERAL]);
    let assessment = input.assess(&environment("gfx942"));
    assert_eq!(assessment.status(), NotApplicable);
    assert_eq!(assessment.packages()[0].apis(), [Api::Cuda]);
}

#[test]
fn a_helper_of_ptx_excuses_nothing() {
    let helper = [modules(1, 10, "p52@7.0")];

    let main = library("k/_C.so", &[modules(50, 100, "80 90a")]);
    let beside_library = package("k", [main, library("k/_util.so", &helper)]);
    assert!(status(&beside_library, "b200") >= Limited);

    let cubins = (0..9).map(|index| loose(&format!("k/{index}.cubin"), "80"));
    let in_family = package("k", cubins.chain([loose("k/helper.ptx", "p52@7.0")]));
    assert_eq!(status(&in_family, "h100"), Broken);

    let object = library("k/libk.a!/k.o", &[modules(9, 100, "70")]);
    let beside_objects = package("k", [object, loose("k/helper.ptx", "p52@7.0")]);
    assert!(status(&beside_objects, "h100") >= Limited);

    let beside_data = one_library(&[helper[0], modules(200, 100, "80").as_data()]);
    assert_eq!(status(&beside_data, "h100"), Broken);
}

#[test]
fn a_stale_general_unit_is_a_problem_whatever_its_size() {
    for size in [50, 200] {
        let input = one_library(&[
            modules(1, 100, "70 75 80 89 90"),
            modules(20, 1000, "90a"),
            modules(1, size, "70 75 80"),
        ]);
        assert_eq!(status(&input, "h100"), Limited, "{size}");
    }
}

#[test]
fn a_second_stale_unit_does_not_excuse_the_first() {
    for count in [1, 100] {
        let input = one_library(&[
            modules(count, 1000, "90"),
            modules(1, 100, "80"),
            modules(1, 100, "75"),
        ]);
        assert_eq!(status(&input, "h100"), Limited, "{count}");
    }
}

#[test]
fn test_data_alone_does_not_make_a_package_ready() {
    let input = package("k", [loose("k/tests/a.cubin", "90")]);
    assert_eq!(status(&input, "h100"), NotApplicable);
}

#[test]
fn only_the_data_of_a_selective_library_is_unlikely_to_be_compiled() {
    let ptx = modules(10, 100, "p80@8.0");
    let is_all_likely = |name, contents| {
        let input = package("k", [library(name, &[contents])]);
        let cost = input.assess(&environment("h100")).jit();
        cost.likely_time() == cost.time
    };

    assert!(!is_all_likely("libcufft.so.11", ptx.as_data()));
    assert!(is_all_likely("libcufft.so.11", ptx));
    assert!(is_all_likely("libk.so", ptx.as_data()));
}
