//! Container images. The rules are those of the OCI image specification's `layer.md`.

use crate::support::archive::{Members, gzip, tar, zip};
use crate::support::folder::{Folder, package_of, with_slashes};
use crate::support::{assert_gap, bytes, gaps, read_bytes};
use gpuport::{ErrorKind, File, Limit, Limits, Reader, Statement};
use serde_json::{Value, json};
use tar::EntryType;

const NOTHING: [&str; 0] = [];

/// An entry of a layer.
#[derive(Clone, Copy)]
enum Entry<'a> {
    Code(&'a str),
    Text(&'a str, &'a str),
    Folder(&'a str),
    Symlink(&'a str, &'a str),
    HardLink(&'a str, &'a str),
}
use Entry::{Code, HardLink, Symlink, Text};

fn layer(entries: &[Entry<'_>]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &entry in entries {
        match entry {
            Code(name) => append_file(&mut archive, name, &bytes("field/lz4.fatbin")),
            Text(name, text) => append_file(&mut archive, name, text.as_bytes()),
            Entry::Folder(name) => append_empty(&mut archive, EntryType::Directory, name, "."),
            Symlink(name, target) => append_empty(&mut archive, EntryType::Symlink, name, target),
            HardLink(name, target) => append_empty(&mut archive, EntryType::Link, name, target),
        }
    }
    archive.into_inner().unwrap()
}

fn append_file(archive: &mut tar::Builder<Vec<u8>>, name: &str, contents: &[u8]) {
    let mut header = tar::Header::new_gnu();
    header.set_size(contents.len() as u64);
    archive.append_data(&mut header, name, contents).unwrap();
}

fn append_empty(archive: &mut tar::Builder<Vec<u8>>, kind: EntryType, name: &str, target: &str) {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(0);
    archive.append_link(&mut header, name, target).unwrap();
}

/// Docker's `manifest.json`, from each image's layers.
fn manifest(images: &[&[&str]]) -> Vec<u8> {
    let image = |layers| json!({"Config": "config.json", "Layers": layers});
    Value::from_iter(images.iter().map(image))
        .to_string()
        .into()
}

/// A saved file with the layers `a.tar`, `b.tar` and so on, and then the manifest.
fn saved(layers: &[&[u8]], images: &[&[&str]]) -> Vec<u8> {
    let manifest = manifest(images);
    let names = ["a.tar", "b.tar", "c.tar"];
    let mut members: Vec<_> = names.into_iter().zip(layers.iter().copied()).collect();
    members.push(("manifest.json", &manifest));
    tar(&members)
}

/// The statement of one image with these layers, lowest first.
fn running(layers: &[&[Entry<'_>]]) -> Statement {
    let names = &["a.tar", "b.tar", "c.tar"][..layers.len()];
    let layers: Vec<_> = layers.iter().map(|entries| layer(entries)).collect();
    let layers: Vec<_> = layers.iter().map(Vec::as_slice).collect();
    read_bytes(&saved(&layers, &[names]))
}

fn paths(statement: &Statement) -> Vec<String> {
    let paths = statement.files().iter().map(File::path_in_input);
    paths.map(with_slashes).collect()
}

fn descriptors(hashes: &[&str]) -> Value {
    let descriptor = |hash| json!({"digest": format!("sha256:{hash}")});
    hashes.iter().map(descriptor).collect()
}

fn oci_index(manifests: &[&str]) -> Vec<u8> {
    let index = json!({"schemaVersion": 2, "manifests": descriptors(manifests)});
    index.to_string().into()
}

fn oci_manifest(layers: &[&str]) -> Vec<u8> {
    let manifest = json!({"schemaVersion": 2, "layers": descriptors(layers)});
    manifest.to_string().into()
}

/// The statements of these members as a tar, a compressed stream and an unpacked folder.
fn in_every_form(members: &Members<'_>) -> [Statement; 3] {
    let folder = Folder::with_code_at(&[]);
    for (name, contents) in members {
        folder.write(name, contents);
    }
    let archive = tar(members);
    [
        read_bytes(&archive),
        Reader::new().read_stream("input", &gzip(&archive)[..]),
        Reader::new()
            .with_jobs(2)
            .read_path(folder.path(""))
            .unwrap(),
    ]
}

#[test]
fn layers_apply_in_the_order_of_the_manifest() {
    let code = layer(&[Code("opt/k.so")]);
    let manifest = manifest(&[&["b/layer.tar", "a/layer.tar"]]);
    for statement in in_every_form(&[
        ("a/layer.tar", &code),
        ("b/layer.tar", &code),
        ("manifest.json", &manifest),
    ]) {
        assert_eq!(paths(&statement), ["a/layer.tar!/opt/k.so"]);
    }
}

#[test]
fn an_oci_layout_may_nest_its_indexes_and_compress_its_layers() {
    let lower = gzip(&layer(&[Code("opt/k.so"), Code("opt/kept.so")]));
    let upper = zstd::encode_all(&layer(&[Code("opt/k.so")])[..], 1).unwrap();
    for statement in in_every_form(&[
        ("blobs/sha256/1", &lower),
        ("blobs/sha256/2", &upper),
        ("blobs/sha256/3", &oci_manifest(&["1", "2"])),
        ("blobs/sha256/4", &oci_index(&["3", "4"])),
        ("index.json", &oci_index(&["4"])),
        ("oci-layout", b"{}"),
    ]) {
        assert_eq!(
            paths(&statement),
            ["blobs/sha256/1!/opt/kept.so", "blobs/sha256/2!/opt/k.so"]
        );
    }
}

#[test]
fn whatever_takes_a_files_path_or_its_folders_removes_it() {
    for (case, entry) in [
        ("a file without GPU code", Text("opt/lib/k.so", "stub")),
        ("a symbolic link", Symlink("opt/lib/k.so", "/dev/null")),
        ("a hard link", HardLink("opt/lib/k.so", "other")),
        ("a folder", Entry::Folder("opt/lib/k.so")),
        ("a whiteout", Text("opt/lib/.wh.k.so", "")),
        ("a folder's whiteout", Text("./.wh.opt", "")),
        ("an opaque whiteout", Text("opt/.wh..wh..opq", "")),
        ("a file for its folder", Text("opt/lib", "")),
    ] {
        let statement = running(&[&[Code("opt/lib/k.so")], &[entry]]);
        assert_eq!(paths(&statement), NOTHING, "{case}");
    }
}

#[test]
fn a_whiteout_spares_its_own_layer_and_those_above() {
    let statement = running(&[
        &[Code("opt/old.so")],
        &[Code("opt/own.so"), Text("opt/.wh..wh..opq", "")],
        &[Entry::Folder("opt"), Code("opt/old.so")],
    ]);
    assert_eq!(
        paths(&statement),
        ["b.tar!/opt/own.so", "c.tar!/opt/old.so"]
    );
}

#[test]
fn a_file_stays_as_long_as_one_of_its_hard_links() {
    let lower = [Code("cache/k.so"), HardLink("site/k.so", "cache/k.so")];
    let cleaning = [
        Text(".wh.cache", ""),
        Text("site/k-1.dist-info/RECORD", "k.so,,"),
    ];
    let cleaned = running(&[&lower, &cleaning]);
    assert_eq!(package_of(&cleaned, "a.tar!/cache/k.so"), Some("k"));

    let removed = running(&[&lower, &cleaning, &[Text(".wh.site", "")]]);
    assert_eq!(paths(&removed), NOTHING);
}

#[test]
fn a_deleted_archive_takes_its_members_gaps_and_package_with_it() {
    let code = bytes("field/lz4.fatbin");
    let wheel = zip(&[
        ("cut.so", &code[..code.len() / 2]),
        ("k-1.dist-info/METADATA", b"Name: k"),
    ]);
    let layers = [
        &tar(&[("tmp/k.whl", &wheel)])[..],
        &layer(&[Text("tmp/.wh.k.whl", "")]),
    ];

    let kept = read_bytes(&saved(&layers, &[&["a.tar"]]));
    assert!(kept.has_gaps());
    assert_eq!(package_of(&kept, "cut.so"), Some("k"));

    let deleted = read_bytes(&saved(&layers, &[&["a.tar", "b.tar"]]));
    assert_eq!(paths(&deleted), NOTHING);
    assert_eq!(deleted.packages().count(), 0);
}

#[test]
fn a_missing_or_unreadable_layer_is_a_gap() {
    let code = layer(&[Code("k.so")]);
    let images: &[&[&str]] = &[&["a.tar", "b.tar"]];
    for layers in [&[&code[..]][..], &[&code, b"no tar file"], &[&code, b""]] {
        let statement = read_bytes(&saved(layers, images));
        assert_gap(&statement, "b.tar", ErrorKind::Damaged, "this layer");
        assert_eq!(paths(&statement), ["a.tar!/k.so", "b.tar"]);
    }
}

#[test]
fn a_cut_layer_stays_a_gap_even_if_all_its_files_are_deleted() {
    let lower = layer(&[Code("k.so")]);
    let layers = [&lower[..1000], &layer(&[Text(".wh..wh..opq", "")])];
    let statement = read_bytes(&saved(&layers, &[&["a.tar", "b.tar"]]));
    assert_eq!(paths(&statement), ["a.tar"]);
    assert!(statement.has_gaps());
}

#[test]
fn an_empty_layer_is_no_gap() {
    let empty = layer(&[]);
    let image = saved(&[&empty, &gzip(&empty)], &[&["a.tar", "b.tar"]]);
    assert_eq!(gaps(&read_bytes(&image)), "");
}

#[test]
fn a_damaged_docker_manifest_is_a_gap_and_all_files_stay() {
    let code = layer(&[Code("k.so")]);
    for statement in in_every_form(&[("a/layer.tar", &code), ("manifest.json", b"[{")]) {
        assert_gap(
            &statement,
            "manifest.json",
            ErrorKind::Damaged,
            "this manifest",
        );
        assert_eq!(paths(&statement), ["a/layer.tar!/k.so", "manifest.json"]);
    }
}

#[test]
fn a_missing_oci_manifest_or_index_is_a_gap() {
    let index = oci_index(&["1"]);
    let no_manifest = read_bytes(&tar(&[("oci-layout", b"{}"), ("index.json", &index)]));
    assert_gap(
        &no_manifest,
        "blobs/sha256/1",
        ErrorKind::Damaged,
        "this manifest",
    );

    let no_index = read_bytes(&tar(&[("oci-layout", b"{}")]));
    assert_gap(&no_index, "index.json", ErrorKind::Damaged, "this manifest");
}

#[test]
fn another_programs_manifest_is_no_gap() {
    for manifest in [&b"{ not JSON"[..], br#"[{"Layers": ["roads", "rivers"]}]"#] {
        let archive = tar(&[
            ("manifest.json", manifest),
            ("a.tar", &layer(&[Code("k.so")])),
        ]);
        assert_eq!(paths(&read_bytes(&archive)), ["a.tar!/k.so"]);
    }
}

#[test]
fn platforms_that_docker_did_not_pull_are_no_gap() {
    let statement = read_bytes(&tar(&[
        ("blobs/sha256/1", &layer(&[Code("k.so")])),
        ("blobs/sha256/2", &oci_manifest(&["1"])),
        ("blobs/sha256/3", &oci_manifest(&["absent"])),
        ("index.json", &oci_index(&["2", "3", "absent"])),
        ("manifest.json", &manifest(&[&["blobs/sha256/1"]])),
        ("oci-layout", b"{}"),
    ]));
    assert_eq!(paths(&statement), ["blobs/sha256/1!/k.so"]);
}

#[test]
fn a_layer_that_is_used_twice_brings_its_files_back() {
    let layers = [&layer(&[Code("k.so")])[..], &layer(&[Text(".wh.k.so", "")])];
    let image = saved(&layers, &[&["a.tar", "b.tar", "a.tar"]]);
    assert_eq!(paths(&read_bytes(&image)), ["a.tar!/k.so"]);
}

#[test]
#[cfg(unix)] // Making a link takes a privilege on Windows.
fn a_layer_may_be_a_link_to_another() {
    let deleting = layer(&[Text(".wh.k.so", "")]);
    let code = layer(&[Code("k.so")]);
    let manifest = manifest(&[&["a/layer.tar", "b/layer.tar", "c/layer.tar"]]);

    let mut archive = tar::Builder::new(Vec::new());
    let folder = Folder::with_code_at(&[]);
    for (name, contents) in [
        ("a/layer.tar", &deleting[..]),
        ("b/layer.tar", &code),
        ("c/VERSION", b"1.0"),
        ("manifest.json", &manifest),
    ] {
        append_file(&mut archive, name, contents);
        folder.write(name, contents);
    }
    append_empty(
        &mut archive,
        EntryType::Symlink,
        "c/layer.tar",
        "../a/layer.tar",
    );
    folder.link("c/layer.tar", "../a/layer.tar");

    assert_eq!(paths(&read_bytes(&archive.into_inner().unwrap())), NOTHING);
    assert_eq!(paths(&folder.read()), NOTHING);
}

#[test]
fn a_file_stays_if_any_image_keeps_it() {
    let layers = [
        &layer(&[Code("one.so"), Code("two.so")])[..],
        &layer(&[Text(".wh.one.so", ""), Text(".wh.two.so", "")]),
        &layer(&[Text(".wh.two.so", "")]),
    ];
    let image = saved(&layers, &[&["a.tar", "b.tar"], &["a.tar", "c.tar"]]);
    assert_eq!(paths(&read_bytes(&image)), ["a.tar!/one.so"]);
}

#[test]
fn an_upgrade_leaves_only_the_new_package() {
    let statement = running(&[
        &[
            Code("site/k.so"),
            Text("site/k-1.dist-info/RECORD", "k.so,,"),
        ],
        &[
            Text("site/.wh.k-1.dist-info", ""),
            Text("site/k-2.dist-info/RECORD", "k.so,,"),
        ],
        &[
            Code("site/k.so"),
            Text("site/k-2.dist-info/METADATA", "Name: k\nVersion: 2"),
        ],
    ]);
    let versions: Vec<_> = statement
        .packages()
        .map(|package| &package.version)
        .collect();
    assert_eq!(versions, ["2"]);
    assert_eq!(paths(&statement), ["c.tar!/site/k.so"]);
    assert_eq!(package_of(&statement, "k.so"), Some("k"));
}

#[test]
fn a_package_owns_files_only_in_its_own_image() {
    let installed = layer(&[
        Code("site/k.so"),
        Text("site/k-1.dist-info/RECORD", "k.so,,"),
    ]);
    let layers = [&installed[..], &installed, &layer(&[Code("site/k.so")])];
    let statement = read_bytes(&saved(&layers, &[&["a.tar"], &["b.tar"], &["c.tar"]]));

    let locations: Vec<_> = statement
        .files()
        .iter()
        .map(|file| file.package().map(|package| package.location.as_str()))
        .collect();
    assert_eq!(
        locations,
        [
            Some("input!/a.tar!/site/"),
            Some("input!/b.tar!/site/"),
            None
        ]
    );
}

#[test]
fn globs_spare_whiteouts_and_the_manifest_and_an_excluded_layer_is_no_gap() {
    let code = layer(&[Code("k.so")]);
    let layers = [&code[..], &layer(&[Text(".wh.k.so", "")]), &code];
    let image = saved(&layers, &[&["a.tar", "b.tar", "c.tar"]]);

    let reader = Reader::new().with_exclude(&[".*".into(), "*.json".into(), "c.tar".into()]);
    assert_eq!(paths(&reader.read_bytes("input", &image)), NOTHING);
}

#[test]
fn layers_that_many_images_share_count_against_the_limit_of_members() {
    let names: Vec<_> = (0..20).map(|number| format!("{number}.so")).collect();
    let entries: Vec<_> = names.iter().map(|name| Code(name)).collect();
    let layers = [&layer(&entries)[..], &layer(&[]), &layer(&[])];
    let image = saved(
        &layers,
        &[&["a.tar"], &["a.tar", "b.tar"], &["a.tar", "c.tar"]],
    );

    let limits = Limits::default().with(Limit::Members, 50);
    let statement = Reader::new()
        .with_limits(limits)
        .read_bytes("input", &image);
    assert_gap(&statement, "input", ErrorKind::Limit, "archive members");
    assert_eq!(
        statement.modules().count(),
        20 * read_bytes(&bytes("field/lz4.fatbin")).modules().count()
    );
}
