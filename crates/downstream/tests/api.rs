//! The public API as released. Add to this file; a change to what is here is a break for callers.

use gpuport::*;

type Checked = Result<(), Box<dyn std::error::Error>>;

fn corpus(path: &str) -> String {
    format!("../../corpus/{path}")
}

#[test]
fn the_manuals_rust_examples_are_these() -> Checked {
    let statement = gpuport::read("../../corpus/field/native-only-80-89-120.fatbin")?;
    let verdict = statement.check(&"rtx4090".parse()?);
    assert!(verdict.loads());

    let reader = Reader::new().with_jobs(4).with_mapping(true);
    let statement = reader.read_path("../../corpus/driver/programs/one-unit-sm80")?;
    let h100 = "h100".parse::<Environment>()?.with_driver("580".parse()?);
    for file in statement.check(&h100).files() {
        for reason in file.modules().flat_map(|each| each.verdict.reasons()) {
            println!("{}: {}", file.file().path(), reason.message());
        }
    }

    let own = include_str!("api.rs").replace("../../", "");
    for page in [
        include_str!("../../../README.md"),
        include_str!("../../../docs/library.md"),
    ] {
        let blocks = page
            .split("```rust\n")
            .skip(1)
            .filter_map(|rest| rest.split("```").next());
        blocks
            .flat_map(str::lines)
            .filter(|line| !line.starts_with("use "))
            .for_each(|line| assert!(own.contains(line), "{line}"));
    }
    Ok(())
}

#[test]
fn statements_and_verdicts() -> Checked {
    fn is_shareable<T: Send + Sync + Clone + std::fmt::Debug + 'static>(_: &T) {}
    let environment = Environment::from(Gpu::from(Sm::new(90)))
        .with_ptx_jit(PtxJit::Default)
        .with_host(Host::new(Some(Os::Linux), Some(Cpu::X86_64)));
    let reader = Reader::new()
        .with_limits(Limits::default().with(Limit::Nesting, 2))
        .with_kernels(true)
        .with_deep(std::slice::from_ref(&environment));
    let mut statement: Statement = reader.read(Origin::Stream(
        "a",
        &mut std::fs::File::open(corpus("driver/programs/one-unit-sm80"))?,
    ))?;
    statement.append(reader.read_bytes("b", b""));
    is_shareable(&(
        statement.clone(),
        environment.clone(),
        reader,
        Error::new(ErrorKind::Io, ""),
    ));

    let file: &File = &statement.files()[0];
    assert_eq!(
        (file.path(), file.gaps(), file.package(), file.runtimes()),
        (
            "a",
            &[][..],
            None,
            &[Runtime::Cuda(Toolkit::any_of(13))][..]
        )
    );
    let module: &Module = &file.modules()[2];
    assert_eq!(
        (
            module.container(),
            module.role(),
            module.section(),
            module.is_complete()
        ),
        (
            Container::FatBinary,
            Role::Loadable,
            Some(".nv_fatbin"),
            true
        )
    );
    let image: &Image = &module.images()[0];
    assert_eq!(
        (image.kind(), image.compression(), image.size()),
        (ImageKind::Cubin, Compression::None, image.stored_size())
    );
    assert_eq!(
        image.target(),
        Some(Target::Cuda(CudaTarget::new(Sm::new(80), Suffix::Plain)))
    );
    assert!(
        matches!(image.requirement(), Requirement::Cubin(cubin) if cubin.toolkit == Some(CudaVersion::new(13, 0).into()))
    );
    assert_eq!(
        demangle(&image.kernels().ok_or("unread")?[0].name),
        "kb(int*)"
    );

    let verdict: Verdict<'_> = statement.check(&environment);
    assert_eq!(
        (
            verdict.outcome(),
            verdict.effective_outcome(),
            verdict.route(),
            verdict.tally().fails
        ),
        (Outcome::Partial, Outcome::Partial, Some(Route::Native), 1)
    );
    let judged: JudgedModule<'_> = verdict.files()[0].modules().last().ok_or("none")?;
    let reason: &Reason = &judged.verdict.reasons()[0];
    assert_eq!(
        (
            reason.code(),
            reason.subject(),
            judged.verdict.driver_error()
        ),
        (
            ReasonCode::NoCompatibleImage,
            Some("sm_90"),
            Some(DriverError::NoBinaryForGpu)
        )
    );
    let row: Support = statement
        .support()
        .into_iter()
        .find(|row| Some(row.gpu) == environment.gpu())
        .ok_or("none")?;
    assert_eq!(
        (row.outcome, row.min_driver),
        (
            verdict.outcome(),
            catalog::first_driver_for_ptx(PtxVersion::new(9, 0))
        )
    );
    Ok(())
}

#[test]
fn tools() -> Checked {
    let (old, new) = (
        read(corpus("field/ptx-only-80.fatbin"))?,
        read(corpus("field/native-only-80-89-120.fatbin"))?,
    );
    assert!(
        diff::Diff::between(&old, &new)
            .lost
            .contains(&"sm_90".parse()?)
    );
    assert_eq!(
        size::cost_of_dropping(&new, &new.support(), "sm_120").lost,
        ["sm_120".parse()?, "sm_121".parse()?]
    );
    assert_eq!(
        (size::by_target(&new).len(), size::by_file(&new).len()),
        (3, 1)
    );
    assert_eq!(
        new.images()
            .filter(|image| filter::Filter::default()
                .with_kinds(&[ImageKind::Ptx])
                .takes(image))
            .count(),
        0
    );
    let gate = gate::Gate::from_settings(
        b"arch = '9.0'\nmin-driver = 535\nmax-size = '1MB'\nignore = ['missing-target']",
    )?;
    assert!(matches!(
        gate.run(&new)[..],
        [gate::Finding {
            rule: gate::Rule::MissingTarget,
            ignored: true,
            ..
        }]
    ));
    let (_, reports) = ptx::analyze(
        &Reader::new(),
        Origin::Path(corpus("field/isa85.ptx").as_ref()),
    )?;
    assert_eq!(
        reports[0].analysis.header().ok_or("none")?.version,
        PtxVersion::new(8, 5)
    );
    Ok(())
}

#[test]
fn devices_parsers_and_serde() -> Checked {
    let mut device = Device::new_vulkan("mine", VulkanVersion::new(1, 2), Coverage::Complete);
    device.add_member("VkPhysicalDeviceVulkan12Features", "shaderFloat16", 0);
    assert_eq!(
        read(corpus("field/half.spv"))?
            .check(&device.into())
            .outcome(),
        Outcome::Fails
    );

    let bytes = |path| std::fs::read(corpus(path));
    assert_eq!(
        gpuport_spirv::Module::parse(&bytes("field/spirv15.spv")?)?.version(),
        SpirvVersion::new(1, 5)
    );
    assert_eq!(
        gpuport_offload::bundle_entries(&bytes("offload/hip.bundle")?)?.len(),
        5
    );
    let fat_binary = bytes("field/lz4.fatbin")?;
    let (entry, stored) = gpuport_fatbin::entries(&fat_binary)?
        .next()
        .ok_or("none")??;
    assert_eq!(
        gpuport_cubin::Cubin::parse(&entry.decode(stored, &Limits::default())?)?.virtual_target(),
        Some(Sm::new(70))
    );

    let text = r#"["sm_90a","580.95.05","rocm6.3","partial"]"#;
    assert_eq!(
        serde_json::to_string(&serde_json::from_str::<(Target, Driver, Driver, Outcome)>(
            text
        )?)?,
        text
    );
    Ok(())
}
