//! The committed header is the one that the source gives.

use std::{env, fs};

const HEADER: &str = "include/gpuport.h";

fn generate() -> String {
    let builder = cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file("cbindgen.toml").unwrap())
        .with_src("src/lib.rs");

    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

#[test]
fn the_header_is_current() {
    let generated = generate();
    if env::var("SNAPSHOTS").as_deref() == Ok("overwrite") {
        fs::write(HEADER, &generated).unwrap();
    }

    let committed = fs::read_to_string(HEADER).unwrap();
    assert!(
        committed.lines().eq(generated.lines()),
        "{HEADER} is out of date; run `SNAPSHOTS=overwrite cargo test -p gpuport-c`"
    );
}
