//! The report as a whole, in each format.

use crate::inputs::Inputs;
use crate::inspect::analysis::Analysis;
use crate::inspect::{InspectReport, html};
use crate::report::Report;
use crate::testing::{assert_contains, corpus, cubin, json_of, library, ptx, text_of, written};
use gpuport::{
    Catalog, Container, Cpu, Error, ErrorKind, File, Host, Image, Module, Package, Policy, Runtime,
    Statement,
};
use serde_json::{Value, json};
use std::sync::Arc;

fn inspect(inputs: &Inputs) -> InspectReport<'_> {
    InspectReport::new(inputs, Catalog::builtin(), &[])
}

fn inspect_with<'a>(inputs: &'a Inputs, policy: &Policy) -> InspectReport<'a> {
    InspectReport::with_policy(inputs, Catalog::builtin(), &[], policy)
}

fn markdown_of(inputs: &Inputs) -> String {
    written(|out| inspect(inputs).write_markdown(out))
}

fn page_of(inputs: &Inputs) -> String {
    written(|out| inspect(inputs).write_html(out))
}

fn data_in(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    let (data, _) = rest.split_once("</script>").unwrap();
    serde_json::from_str(data).unwrap()
}

fn entry_for(list: &Value, gpu: &str) -> Value {
    let mut entries = list.as_array().unwrap().iter();
    entries.find(|entry| entry["gpu"] == gpu).unwrap().clone()
}

fn support_on(report: &InspectReport<'_>, gpu: &str) -> Value {
    entry_for(&json_of(report)["support"], gpu)
}

/// The line of the text that starts with `start`, with single spaces between its columns.
fn row_of(report: &InspectReport<'_>, start: &str) -> String {
    let text = text_of(report);
    let mut rows = text.lines().map(|line| {
        let words: Vec<_> = line.split_whitespace().collect();
        words.join(" ")
    });
    let row = rows.find(|row| row.starts_with(start));
    row.unwrap_or_else(|| panic!("no row starts with `{start}`:\n{text}"))
}

fn module(images: Vec<Image>) -> Module {
    Module::new(Container::FatBinary, 0x1000, 0x1000, images)
}

fn package(name: &str) -> Arc<Package> {
    let mut package = Package::default();
    package.name = name.to_owned();
    package.version = "1.0".to_owned();
    Arc::new(package)
}

fn file_in(package: &Arc<Package>, name: &str, module: Module) -> File {
    File::new(format!("site/{name}"), vec![module], Vec::new())
        .with_input("site")
        .with_package(Arc::clone(package))
}

/// A library with PTX for Turing and later.
fn built_for(cpu: Cpu) -> File {
    let modules = vec![module(vec![ptx("sm_75", "7.0")])];
    File::new("lib.so", modules, Vec::new()).with_host(Host::new(None, Some(cpu)), Vec::new())
}

fn only(file: File) -> Inputs {
    Statement::new(vec![file], []).into()
}

/// `widget`, whose `_attention.so` lacks the Turing that its `_C.so` has.
fn widget() -> Inputs {
    let widget = package("widget");
    let general = module(vec![cubin("sm_75"), cubin("sm_80"), cubin("sm_90")]);
    let attention = module(vec![ptx("sm_80", "8.8")]);
    let files = vec![
        file_in(&widget, "_C.so", general),
        file_in(&widget, "_attention.so", attention),
    ];
    Statement::new(files, [widget]).into()
}

#[test]
fn a_row_has_the_status_the_route_and_the_drivers() {
    assert_eq!(
        row_of(&inspect(&widget()), "Hopper"),
        "Hopper 9.0 H100, H200 ready JIT (about 23 ms) 575.51.03+"
    );
}

#[test]
fn a_limited_row_names_the_part() {
    assert_eq!(
        row_of(&inspect(&widget()), "Turing"),
        "Turing 7.5 T4, RTX 2080 limited native 410+ without _attention.so"
    );
}

#[test]
fn a_broken_row_of_an_environment_names_the_package() {
    let inputs = corpus(&["packages/old-extension"]);
    let row = row_of(&inspect(&inputs), "Hopper");
    assert_eq!(row, "Hopper 9.0 H100, H200 broken no code in gadget");
}

#[test]
fn an_environment_is_listed_by_package() {
    let inputs = corpus(&["packages/old-extension"]);
    assert_contains(&row_of(&inspect(&inputs), "gadget 1.0"), " module");

    let packages = &json_of(&inspect(&inputs))["packages"];
    let gadget = json!({ "name": "gadget", "version": "1.0" });
    assert!(packages.as_array().unwrap().contains(&gadget));
}

#[test]
fn a_module_with_no_kernel_sets_no_driver_floor() {
    let inputs = corpus(&["packages/no-kernels"]);
    let strict = inspect_with(&inputs, &Policy::new().with_strict(true));
    let floor = |report| {
        let support = support_on(report, "sm_90");
        let name = support["min_driver"].as_str().unwrap();
        name.parse::<gpuport::Driver>().unwrap()
    };
    let inferring = inspect(&inputs);
    assert!(floor(&inferring) < floor(&strict));
}

#[test]
fn a_failure_that_does_not_set_the_status_is_expected() {
    let inputs = widget();
    assert_eq!(support_on(&inspect(&inputs), "sm_75")["expected"], false);

    let policy = Policy::new().with_optional(&["_attention.so".to_owned()]);
    let support = support_on(&inspect_with(&inputs, &policy), "sm_75");
    assert_eq!(support["status"], "ready");
    assert_eq!(support["outcome"], "partial");
    assert_eq!(support["expected"], true);
}

#[test]
fn a_mistyped_optional_entry_is_noted() {
    let inputs = widget();
    let policy = Policy::new().with_optional(&["wigdet".to_owned()]);
    let notes = inspect_with(&inputs, &policy).notes();
    assert_contains(&notes[0].to_string(), "wigdet");
}

#[test]
fn a_library_that_links_hip_ends_with_its_major_release() {
    let bundle = corpus(&["offload/hip.bundle"]);
    assert_contains(&row_of(&inspect(&bundle), "CDNA 3"), "ROCm 6.3+");

    let file = bundle.statement().files()[0].clone();
    let linked = only(file.with_host(Host::default(), vec![Runtime::Hip(6)]));
    assert_contains(&row_of(&inspect(&linked), "CDNA 3"), "ROCm 6.3 to 6.x");
}

#[test]
fn future_gpus_need_ptx() {
    let without = library(vec![vec![cubin("sm_90")]]);
    assert_eq!(json_of(&inspect(&without))["future_gpus"], "fails");
    assert_contains(&text_of(&inspect(&without)), "Future GPUs: broken");

    let with = library(vec![vec![ptx("sm_90", "8.0")]]);
    assert_eq!(json_of(&inspect(&with))["future_gpus"], "loads");
    assert_contains(&text_of(&inspect(&with)), "Future GPUs: ready");
}

#[test]
fn a_target_that_only_some_modules_have_is_counted() {
    let both = vec![cubin("sm_80"), cubin("sm_90a")];
    let inputs = library(vec![both, vec![cubin("sm_80")]]);
    assert_contains(&text_of(&inspect(&inputs)), "  cubin: 80 90a(1)\n");
}

#[test]
fn an_x86_build_is_broken_on_gpus_with_arm_hosts() {
    let inputs = only(built_for(Cpu::X86_64));
    let report = inspect(&inputs);
    let page = data_in(&page_of(&inputs));

    for gpu in ["sm_87", "sm_110", "sm_121"] {
        let support = support_on(&report, gpu);
        assert_eq!(support["status"], "broken", "{gpu}");
        assert_eq!(support["outcome"], "fails", "{gpu}");
        assert_eq!(support["route"], Value::Null, "{gpu}");

        let row = entry_for(&page["matrices"][0]["rows"], gpu);
        assert_eq!(row["not_built"], "needs an Arm build", "{gpu}");
    }
    for start in ["Blackwell 12.1", "Jetson"] {
        assert_contains(&row_of(&report, start), "broken needs an Arm build");
    }
    assert_contains(
        &markdown_of(&inputs),
        "| DGX Spark, GB10 | not supported |  |  | needs an Arm build |",
    );
}

#[test]
fn so_is_one_that_could_not_be_read() {
    let damage = Error::new(ErrorKind::Damaged, "wrong checksum");
    let inputs = only(built_for(Cpu::X86_64).with_damage(damage));
    assert_eq!(support_on(&inspect(&inputs), "sm_90")["status"], "unknown");
    assert_eq!(support_on(&inspect(&inputs), "sm_121")["status"], "broken");
}

#[test]
fn an_arm_build_and_bare_code_are_ready_on_either_kind_of_gpu() {
    let bare = library(vec![vec![ptx("sm_75", "7.0")]]);
    for inputs in [only(built_for(Cpu::Aarch64)), bare] {
        assert_eq!(support_on(&inspect(&inputs), "sm_90")["status"], "ready");
        assert_eq!(support_on(&inspect(&inputs), "sm_121")["status"], "ready");
    }
}

#[test]
fn markdown_names_the_package_and_no_path() {
    let markdown = markdown_of(&corpus(&["packages/forgotten-unit"]));
    assert!(markdown.starts_with("GPU support in widget 1.0"));
    assert!(!markdown.contains('/'), "{markdown}");
}

#[test]
fn markdown_names_a_file_outside_any_package_without_its_folder() {
    let markdown = markdown_of(&corpus(&["field/sm120f.fatbin"]));
    assert!(markdown.starts_with("GPU support in sm120f.fatbin:"));
}

#[test]
fn markdown_has_no_heading_and_no_advice() {
    let markdown = markdown_of(&corpus(&["packages/accelerator", "offload/hip.bundle"]));
    for unwanted in ["#", "gpuport", " --s", " --json"] {
        assert!(!markdown.contains(unwanted), "{markdown}");
    }
}

#[test]
fn markdown_has_one_row_for_all_older_gpus() {
    let markdown = markdown_of(&library(vec![vec![cubin("sm_90")]]));
    let rows: Vec<_> = markdown.lines().skip(4).take(2).collect();
    assert_eq!(
        rows,
        [
            "| Older GPUs | before 9.0 |  | not supported |  |  |  |",
            "| Hopper | 9.0 | H100, H200 | ready | native | 520+ |  |",
        ]
    );
}

#[test]
fn drivers_that_agree_share_a_column() {
    let page = data_in(&page_of(&library(vec![vec![ptx("sm_90", "8.4")]])));
    let columns = page["matrices"][0]["columns"].as_array().unwrap();
    // PTX 8.4 came with driver 550, and the first Blackwell with 570.
    assert_eq!(columns[0], json!(["545"]));
    assert_eq!(columns[1], json!(["550", "555", "560", "565"]));
}

#[test]
fn a_cell_tells_its_packages_problems() {
    let page = data_in(&page_of(&widget()));
    let turing = entry_for(&page["matrices"][0]["rows"], "sm_75");
    let index = turing["cells"][0]["details"].as_u64().unwrap();
    let lines = &page["details"][index as usize]["lines"];
    assert_eq!(lines[1]["package"]["name"], "widget 1.0");
    assert_contains(lines[2]["problem"].as_str().unwrap(), "no code for sm_75");
    assert_eq!(lines[4]["file"], "_attention.so");
}

/// Libraries that are each for one GPU, dealt out among packages. Every name starts with `prefix`.
fn generated(package_count: usize, file_count: usize, prefix: &str) -> Inputs {
    let targets = [
        "sm_50", "sm_60", "sm_70", "sm_75", "sm_80", "sm_90", "sm_120",
    ];
    let names = (0..package_count).map(|number| format!("{prefix}{number}"));
    let packages: Vec<_> = names.map(|name| package(&name)).collect();

    let mut files = Vec::new();
    for number in 0..file_count {
        let image = cubin(targets[number % targets.len()]);
        let module = module(vec![image]).with_example_kernel(prefix);
        let name = format!("{prefix}{number}.so");
        files.push(file_in(&packages[number % package_count], &name, module));
    }
    Statement::new(files, packages).into()
}

#[test]
fn the_page_counts_the_files_and_packages_that_it_does_not_list() {
    let inputs = generated(200, 20_000, "k");
    // Each GPU takes seconds in a debug build; the next test has them all.
    let gpus = ["sm_90".parse().unwrap()].into_iter();
    let analysis = Analysis::for_gpus(gpus, &inputs, Catalog::builtin(), &[], &Policy::new());
    let page = written(|out| html::write(&analysis, out));
    assert!(page.len() < 100_000, "{} bytes", page.len());

    let data = data_in(&page);
    assert_eq!(data["packages"]["more"], 160);
    assert_eq!(data["details"][0]["more_packages"], 180);
    assert_contains(&page, " more files");
}

#[test]
fn the_page_stays_under_two_megabytes_where_its_lists_would_not() {
    // This character takes seven bytes once it is escaped for a terminal and for JSON.
    let page = page_of(&generated(20, 140, &"\u{1b}".repeat(200)));
    assert!(page.len() < 2_000_000, "{} bytes", page.len());

    let data = data_in(&page);
    let details = data["details"].as_array().unwrap();
    assert!(details.iter().any(|cell| cell["more_packages"] != 0));
    assert!(
        details
            .iter()
            .all(|cell| cell["lines"][2]["problem"].is_string())
    );
}
