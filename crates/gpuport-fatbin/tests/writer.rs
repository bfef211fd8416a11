//! The writer, compared with what nvcc wrote.

use gpuport_core::{Compression, ErrorKind, Limits, PtxVersion};
use gpuport_fatbin::compression::Effort;
use gpuport_fatbin::{EntryKind, FatBinary, StoredEntry};
use std::fs;
use std::path::{Path, PathBuf};

const TEXT: &[u8] = b".version 8.0\n.target sm_90a\n.address_size 64\n";
const METHODS: &[Compression] = &[
    Compression::Lz4,
    #[cfg(feature = "zstd")]
    Compression::Zstd,
];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus/driver/files")
}

fn from_nvcc(name: &str) -> FatBinary<'static> {
    FatBinary::parse(fs::read(folder().join(name)).unwrap().leak()).unwrap()
}

fn ptx() -> StoredEntry<'static> {
    StoredEntry::ptx("sm_90a".parse().unwrap(), PtxVersion::new(8, 0), TEXT).unwrap()
}

#[test]
fn reading_and_writing_back_gives_the_same_bytes() {
    let mut count = 0;
    for entry in fs::read_dir(folder()).unwrap() {
        let path = entry.unwrap().path();
        let bytes = fs::read(&path).unwrap();
        if bytes.starts_with(&gpuport_fatbin::MAGIC) {
            let written = FatBinary::parse(&bytes).unwrap().to_bytes();
            assert!(written == bytes, "{}", path.display());
            count += 1;
        }
    }
    assert!(count > 100, "only {count} fat binaries were found");
}

#[test]
fn a_cubin_is_stored_as_nvcc_stores_it() {
    let binary = from_nvcc("packed13.5-none-sass.fatbin");
    let original = &binary.entries()[0];
    let built = StoredEntry::cubin(original.entry().target(), original.payload()).unwrap();
    assert_eq!(&built, original);
}

#[test]
fn decompressing_gives_what_nvcc_writes_without_compression() {
    let limits = Limits::default();
    let compressed = from_nvcc("packed13.5-size-sass.fatbin");
    let plain = from_nvcc("packed13.5-none-sass.fatbin");
    for (compressed, plain) in compressed.entries().iter().zip(plain.entries()) {
        let decompressed = compressed.with_compression(Compression::None, Effort::Low, &limits);
        assert_eq!(&decompressed.unwrap(), plain);
    }
}

#[test]
fn every_method_and_effort_keeps_the_label_and_the_contents() {
    let limits = Limits::default();
    for &method in METHODS {
        for effort in [Effort::Low, Effort::Medium, Effort::High] {
            let stored = ptx().with_compression(method, effort, &limits).unwrap();
            let bytes = FatBinary::from_iter([stored]).to_bytes();
            let read = FatBinary::parse(&bytes).unwrap().into_entries().remove(0);

            assert_eq!(read.entry().compression(), method);
            assert_eq!(read.entry().target().to_string(), "sm_90a");
            assert_eq!(read.contents(&limits).unwrap(), ptx().payload());
        }
    }
}

#[test]
#[cfg(feature = "zstd")]
fn a_group_has_the_table_and_the_contents_that_nvcc_gives_it() {
    use gpuport_fatbin::{HEADER_SIZE, layout::EntryHeader};

    let limits = Limits::default();
    let table = |group: &StoredEntry<'_>| {
        let bytes = FatBinary::from_iter([group.clone()]).to_bytes();
        bytes[HEADER_SIZE..][size_of::<EntryHeader>()..group.entry().header_size()].to_vec()
    };
    for name in ["concat-all-sass", "concat-all-ptx"] {
        for original in from_nvcc(&format!("packed13.5-{name}.fatbin")).entries() {
            let members = original.members(&limits).unwrap();
            let built = StoredEntry::group(&members, Compression::Zstd, Effort::Low).unwrap();
            assert_eq!(table(&built), table(original));
            assert_eq!(built.contents(&limits), original.contents(&limits));
        }
    }
}

#[test]
fn members_come_out_of_a_group_as_they_went_in() {
    let members = [ptx(), ptx().with_ptx_version(PtxVersion::new(8, 7))];
    for &method in METHODS {
        let group = StoredEntry::group(&members, method, Effort::Low).unwrap();
        assert_eq!(group.entry().kind(), EntryKind::GROUP);
        assert_eq!(group.members(&Limits::default()).unwrap(), members);
    }
}

#[test]
fn a_group_takes_only_uncompressed_images() {
    let group = |members: &[StoredEntry<'_>]| {
        StoredEntry::group(members, Compression::Lz4, Effort::Low).map_err(|error| error.kind())
    };
    let compressed = ptx().with_compression(Compression::Lz4, Effort::Low, &Limits::default());
    assert_eq!(group(&[]), Err(ErrorKind::InvalidValue));
    assert_eq!(group(&[compressed.unwrap()]), Err(ErrorKind::InvalidValue));
    assert_eq!(
        group(&[group(&[ptx()]).unwrap()]),
        Err(ErrorKind::InvalidValue)
    );
}
