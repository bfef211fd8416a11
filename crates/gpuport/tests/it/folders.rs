//! Folders: order, links, special files and installed packages.
#![cfg(unix)]

use crate::support::{bytes, corpus, gaps};
use gpuport::Reader;
use std::{fs, os::unix::fs::symlink, path::Path};

fn write(root: &Path, path: &str, contents: &[u8]) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), contents).unwrap();
}

#[test]
fn an_environment_names_each_file_once_with_its_package() {
    let (folder, code) = (tempfile::tempdir().unwrap(), bytes("field/lz4.fatbin"));
    let root = folder.path();
    ["lib/site/a/k.so", "lib/site/stray.so", "lib/libc.so.1"]
        .iter()
        .for_each(|path| write(root, path, &code));
    write(
        root,
        "lib/site/a-1.0.dist-info/RECORD",
        b"a/k.so,sha256=x,1\r\n",
    );
    write(
        root,
        "conda-meta/c-2-0.json",
        br#"{"name": "c", "version": "2", "files": ["lib/libc.so.1"]}"#,
    );
    for (target, link) in [
        ("lib", "a64"),
        ("libc.so.1", "lib/libc.so"),
        ("..", "lib/loop"),
        ("nowhere", "dangling"),
        ("itself", "itself"),
    ] {
        symlink(target, root.join(link)).unwrap();
    }
    let _socket = std::os::unix::net::UnixListener::bind(root.join("socket")).unwrap();
    let statement = gpuport::read(root).unwrap();
    let prefix = root.as_os_str().len() + 1;
    let found: Vec<_> = statement
        .files()
        .iter()
        .map(|file| {
            (
                &file.path()[prefix..],
                file.package().map(|p| p.name.as_str()),
            )
        })
        .collect();
    assert_eq!(
        found,
        [
            ("lib/libc.so.1", Some("c")),
            ("lib/site/a/k.so", Some("a")),
            ("lib/site/stray.so", None),
            ("socket", None)
        ]
    );
    assert!(gaps(&statement).contains("socket: not a regular file"));
}

#[test]
fn the_statement_is_the_same_at_any_number_of_threads() {
    let read = |jobs| {
        Reader::new()
            .with_kernels(true)
            .with_jobs(jobs)
            .read_path(corpus(""))
            .unwrap()
    };
    assert_eq!(read(1), read(5));
}
