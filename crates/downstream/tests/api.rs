//! The public API as released, used as a caller uses it.
//!
//! Add to this file freely. If a change to gpuport forces a change here, it breaks callers too.

use gpuport::*;
use std::fmt::Debug;

type Fallible<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A program from CUDA 13.0 whose last module, with the kernel `kb`, is built for `sm_80` alone.
const PROGRAM: &str = "driver/programs/one-unit-sm80";
const MACHINE_CODE: &str = "field/native-only-80-89-120.fatbin";

fn corpus(path: &str) -> String {
    format!("../../corpus/{path}")
}

fn hopper() -> Environment {
    Environment::from(Gpu::from(Sm::new(90)))
        .with_ptx_jit(PtxJit::Default)
        .with_host(Host::new(Some(Os::Linux), Some(Cpu::X86_64)))
}

fn read_program() -> Fallible<Statement> {
    let reader = Reader::new()
        .with_limits(Limits::default().with(Limit::Nesting, 2))
        .with_kernels(true)
        .with_deep(&[hopper()]);
    let mut file = std::fs::File::open(corpus(PROGRAM))?;

    let mut statement = reader.read(Origin::Stream("program", &mut file))?;
    statement.append(reader.read_bytes("empty", b""));
    Ok(statement)
}

/// Every line of Rust in the manual must also be in this file.
mod manual {
    use super::*;

    #[test]
    fn the_short_example_runs() -> Fallible {
        let statement = gpuport::read("../../corpus/field/native-only-80-89-120.fatbin")?;
        let verdict = statement.check(&"rtx4090".parse()?);
        assert!(verdict.loads());
        Ok(())
    }

    #[test]
    fn the_long_example_runs() -> Fallible {
        let reader = Reader::new().with_jobs(4).with_mapping(true);
        let statement = reader.read_path("../../corpus/driver/programs/one-unit-sm80")?;
        let h100 = "h100".parse::<Environment>()?.with_driver("580".parse()?);
        for file in statement.check(&h100).files() {
            for reason in file.modules().flat_map(|each| each.verdict.reasons()) {
                println!("{}: {}", file.file().path(), reason.message());
            }
        }
        assert!(!statement.check(&h100).loads());
        Ok(())
    }

    #[test]
    fn the_example_with_packages_runs() -> Fallible {
        let reader = Reader::new().with_jobs(4).with_mapping(true);
        let statement = reader.read_path("../../corpus/packages/needle")?;
        let h100 = "h100".parse::<Environment>()?.with_driver("570".parse()?);
        for package in statement.assess(&h100).packages() {
            for problem in package.problems() {
                println!("{} is {}", package.name(), package.status());
                println!("  {}", problem.message());
            }
        }
        assert_eq!(statement.assess(&h100).status(), PackageStatus::Broken);
        Ok(())
    }
}

/// This one is checked by the compiler.
const _: () = {
    const fn can_be_shared<T: Send + Sync + Clone + Debug + 'static>() {}
    can_be_shared::<Statement>();
    can_be_shared::<Environment>();
    can_be_shared::<Reader>();
    can_be_shared::<Error>();
};

#[test]
fn a_caller_can_make_an_error() {
    assert_eq!(Error::new(ErrorKind::Io, "").kind(), ErrorKind::Io);
}

#[test]
fn a_file_has_its_path_and_runtimes() -> Fallible {
    let statement = read_program()?;
    let file: &File = &statement.files()[0];

    assert_eq!(file.path(), "program");
    assert_eq!(file.gaps(), []);
    assert_eq!(file.package(), None);
    assert_eq!(file.runtimes(), [Runtime::Cuda(Toolkit::any_of(13))]);
    Ok(())
}

#[test]
fn a_module_has_its_container_and_section() -> Fallible {
    let statement = read_program()?;
    let module: &Module = &statement.files()[0].modules()[2];

    assert_eq!(module.container(), Container::FatBinary);
    assert_eq!(module.role(), Role::Loadable);
    assert_eq!(module.section(), Some(".nv_fatbin"));
    assert!(module.is_complete());
    Ok(())
}

#[test]
fn an_image_has_its_requirement_and_kernels() -> Fallible {
    let statement = read_program()?;
    let image: &Image = &statement.files()[0].modules()[2].images()[0];

    assert_eq!(image.kind(), ImageKind::Cubin);
    assert_eq!(image.compression(), Compression::None);
    assert_eq!(image.size(), image.stored_size());

    let sm_80 = CudaTarget::new(Sm::new(80), Suffix::Plain);
    assert_eq!(image.target(), Some(Target::Cuda(sm_80)));

    let Requirement::Cubin(cubin) = image.requirement() else {
        panic!("not a cubin: {image:?}");
    };
    assert_eq!(cubin.toolkit, Some(CudaVersion::new(13, 0).into()));

    let kernels = image.kernels().ok_or("the kernels were not read")?;
    assert_eq!(demangle(&kernels[0].name), "kb(int*)");
    Ok(())
}

#[test]
fn a_verdict_sums_up_its_modules() -> Fallible {
    let statement = read_program()?;
    let verdict: Verdict<'_> = statement.check(&hopper());

    assert_eq!(verdict.outcome(), Outcome::Partial);
    assert_eq!(verdict.effective_outcome(), Outcome::Partial);
    assert_eq!(verdict.route(), Some(Route::Native));
    assert_eq!(verdict.tally().fails, 1);
    Ok(())
}

#[test]
fn a_module_that_fails_has_a_reason() -> Fallible {
    let statement = read_program()?;
    let verdict = statement.check(&hopper());
    let judged: JudgedModule<'_> = verdict.files()[0].modules().last().ok_or("no module")?;

    let reason: &Reason = &judged.verdict.reasons()[0];
    assert_eq!(reason.code(), ReasonCode::NoCompatibleImage);
    assert_eq!(reason.subject(), Some("sm_90"));

    let error = judged.verdict.driver_error();
    assert_eq!(error, Some(DriverError::NoBinaryForGpu));
    Ok(())
}

#[test]
fn support_has_a_row_for_the_gpu() -> Fallible {
    let rows: Vec<Support> = read_program()?.support();
    let gpu = hopper().gpu();
    let row = rows.iter().find(|row| Some(row.gpu) == gpu);
    let row = row.ok_or("no row")?;

    let first_of_cuda_13 = catalog::first_driver_for_ptx(PtxVersion::new(9, 0));
    assert_eq!(row.outcome, Outcome::Partial);
    assert_eq!(row.min_driver, first_of_cuda_13);
    Ok(())
}

#[test]
fn a_diff_names_the_gpus_that_were_lost() -> Fallible {
    let old = read(corpus("field/ptx-only-80.fatbin"))?;
    let new = read(corpus(MACHINE_CODE))?;

    let diff = diff::Diff::between(&old, &new);
    assert!(diff.lost.contains(&"sm_90".parse()?));
    Ok(())
}

#[test]
fn sizes_are_given_by_target_and_by_file() -> Fallible {
    let statement = read(corpus(MACHINE_CODE))?;
    assert_eq!(size::by_target(&statement).len(), 3);
    assert_eq!(size::by_file(&statement).len(), 1);

    let cost = size::cost_of_dropping(&statement, &statement.support(), "sm_120");
    assert_eq!(cost.lost, ["sm_120".parse()?, "sm_121".parse()?]);
    Ok(())
}

#[test]
fn a_filter_for_ptx_takes_no_cubin() -> Fallible {
    let statement = read(corpus(MACHINE_CODE))?;
    let filter = filter::Filter::default().with_kinds(&[ImageKind::Ptx]);
    assert!(!statement.images().any(|image| filter.takes(image)));
    Ok(())
}

#[test]
fn a_gate_is_read_from_settings() -> Fallible {
    let settings = b"
        arch = '9.0'
        min-driver = 535
        max-size = '1MB'
        ignore = ['missing-target']
    ";
    let gate = gate::Gate::from_settings(settings)?;

    let statement = read(corpus(MACHINE_CODE))?;
    let findings = gate.run(&statement);
    assert_eq!(findings.len(), 1);

    let finding: &gate::Finding<'_> = &findings[0];
    assert_eq!(finding.rule, gate::Rule::MissingTarget);
    assert!(finding.ignored);
    Ok(())
}

#[test]
fn ptx_is_analysed_from_a_path() -> Fallible {
    let path = corpus("field/isa85.ptx");
    let (_, reports) = ptx::analyze(&Reader::new(), Origin::Path(path.as_ref()))?;

    let header = reports[0].analysis.header().ok_or("no header")?;
    assert_eq!(header.version, PtxVersion::new(8, 5));
    Ok(())
}

#[test]
fn a_caller_can_describe_a_device() -> Fallible {
    let mut device = Device::new_vulkan("mine", VulkanVersion::new(1, 2), Coverage::Complete);
    device.add_member("VkPhysicalDeviceVulkan12Features", "shaderFloat16", 0);

    let statement = read(corpus("field/half.spv"))?;
    assert_eq!(statement.check(&device.into()).outcome(), Outcome::Fails);
    Ok(())
}

#[test]
fn the_spirv_parser_works_alone() -> Fallible {
    let bytes = std::fs::read(corpus("field/spirv15.spv"))?;
    let module = gpuport_spirv::Module::parse(&bytes)?;
    assert_eq!(module.version(), SpirvVersion::new(1, 5));
    Ok(())
}

#[test]
fn the_offload_parser_works_alone() -> Fallible {
    let bytes = std::fs::read(corpus("offload/hip.bundle"))?;
    assert_eq!(gpuport_offload::bundle_entries(&bytes)?.len(), 5);
    Ok(())
}

#[test]
fn the_cuda_parsers_work_alone() -> Fallible {
    let bytes = std::fs::read(corpus("field/lz4.fatbin"))?;
    let mut entries = gpuport_fatbin::entries(&bytes)?;
    let (entry, stored) = entries.next().ok_or("no entry")??;

    let decoded = entry.decode(stored, &Limits::default())?;
    let cubin = gpuport_cubin::Cubin::parse(&decoded)?;
    assert_eq!(cubin.virtual_target(), Some(Sm::new(70)));
    Ok(())
}

#[test]
fn values_are_serialised_as_their_names() -> Fallible {
    let json = r#"["sm_90a","580.95.05","rocm6.3","partial"]"#;
    let values: (Target, Driver, Driver, Outcome) = serde_json::from_str(json)?;
    assert_eq!(serde_json::to_string(&values)?, json);
    Ok(())
}
