//! What ELF and PE files that real linkers wrote need of the driver and of GPU libraries.

use crate::support::archive::zip;
use crate::support::{bytes, on, position_of, read_bytes};
use gpuport::{ErrorKind, Limit, Limits, PackageStatus, Reader, Statement};

fn file(name: &str) -> Vec<u8> {
    bytes(&format!("linkage/{name}"))
}

/// These files of the corpus in one archive, so that they are streamed.
fn together(names: &[&str]) -> Statement {
    let contents: Vec<_> = names.iter().map(|name| file(name)).collect();
    let members = names
        .iter()
        .copied()
        .zip(contents.iter().map(Vec::as_slice));
    read_bytes(&zip(&members.collect::<Vec<_>>()))
}

fn status(statement: &Statement, driver: &str) -> PackageStatus {
    let environment = on("v100").with_driver(driver.parse().unwrap());
    statement.assess(&environment).status()
}

#[test]
fn an_import_from_cuda_12_4_needs_its_driver() {
    for name in [
        "libgreen.so",
        "libgreen-no-sections.so",
        "green-now",
        "green.dll",
    ] {
        let statement = together(&[name]);
        assert_eq!(status(&statement, "535"), PackageStatus::Broken, "{name}");
        assert_eq!(status(&statement, "560"), PackageStatus::Ready, "{name}");
    }
}

#[test]
fn a_weak_import_needs_nothing() {
    assert_eq!(
        status(&together(&["libgreen-weak.so"]), "535"),
        PackageStatus::Ready
    );
}

#[test]
fn a_program_that_binds_lazily_may_run_without_the_function() {
    assert_eq!(
        status(&together(&["green-lazy"]), "535"),
        PackageStatus::Unknown
    );
}

#[test]
fn an_import_must_be_among_the_exports_of_its_library() {
    for [user, library] in [
        ["libsparse.so", "libnvJitLink.so.12"],
        ["sparse.dll", "nvJitLink_120_0.dll"],
    ] {
        let beside = |folder| status(&together(&[user, &format!("{folder}/{library}")]), "560");
        assert_eq!(beside("old"), PackageStatus::Broken, "{user}");
        assert_eq!(beside("new"), PackageStatus::Ready, "{user}");
    }
}

#[test]
fn a_search_path_picks_among_copies() {
    let with_both = |user| together(&[user, "old/libnvJitLink.so.12", "new/libnvJitLink.so.12"]);
    assert_eq!(
        status(&with_both("libsparse.so"), "560"),
        PackageStatus::Ready
    );
    assert_eq!(
        status(&with_both("libsparse-rpath.so"), "560"),
        PackageStatus::Broken
    );
}

#[test]
fn a_library_is_found_in_another_input() {
    let mut statement = together(&["libsparse.so"]);
    assert!(
        statement
            .host_needs()
            .unchecked_libraries()
            .eq(["libnvJitLink.so.12"])
    );

    statement.append(together(&["old/libnvJitLink.so.12"]));
    assert_eq!(status(&statement, "560"), PackageStatus::Broken);
}

#[test]
fn a_compilers_release_is_found_wherever_it_lies() {
    const WINDOW: usize = 256 << 10;
    let ptxas = file("ptxas");
    let banner = position_of(b"\0Cuda compilation", &ptxas);
    let (head, rest) = ptxas.split_at(banner);

    for offset in WINDOW - 64..WINDOW + 2 {
        let moved = [head, &vec![1; offset - banner], rest].concat();
        let statement = Reader::new().read_stream("ptxas", &moved[..]);
        let compiler = statement.host_needs().compilers().next().unwrap();
        assert_eq!(compiler.toolkit().to_string(), "12.3", "{offset}");
    }
}

#[test]
fn ld_so_conf_selects_a_compatibility_driver() {
    let image = |listed: &str| {
        read_bytes(&zip(&[
            ("app/libk.so", &file("libgreen-weak.so")),
            ("etc/ld.so.conf.d/00-cuda.conf", listed.as_bytes()),
            (
                "usr/local/cuda-12.9/compat/libcuda.so.575.57.08",
                &file("libcuda.so.575.57.08"),
            ),
        ]))
    };
    assert_eq!(
        status(&image("/usr/local/cuda/compat\n"), "580"),
        PackageStatus::Broken
    );
    assert_eq!(
        status(&image("/usr/local/cuda/lib64\n"), "580"),
        PackageStatus::Ready
    );
}

#[test]
fn imports_that_cannot_be_read_are_named_as_not_checked() {
    let mut dll = file("green.dll");
    dll.truncate(position_of(b"cuGreenCtxDestroy", &dll));
    assert_eq!(read_bytes(&dll).host_needs().unchecked_files().count(), 1);
}

#[test]
fn symbols_count_towards_the_limit_on_modules() {
    let reader = Reader::new().with_limits(Limits::default().with(Limit::Modules, 1));
    let statement = reader.read_bytes("input", &file("new/libnvJitLink.so.12"));
    assert_eq!(statement.files()[0].gaps()[0].kind(), ErrorKind::Limit);
}
