//! What every document says of a file.

use crate::json::names::Name;
use crate::json::values::{Text, texts};
use gpuport::{Error, ErrorKind, File, Host, Limit, Runtime};
use schemars::JsonSchema;
use serde::Serialize;

/// What is said of every file.
#[derive(Serialize, JsonSchema)]
pub(crate) struct FileHead<'a> {
    /// A member of an archive is `a.whl!/pkg/lib.so`.
    path: &'a str,
    package: Option<Package<'a>>,
    /// Such as `linux-x86_64`; `any` for bare GPU code.
    host: Text<Host>,
    /// The GPU runtimes that it links.
    runtimes: Vec<Text<Runtime>>,
    gaps: Vec<Gap<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Package<'a> {
    name: &'a str,
    version: &'a str,
}

/// Something that could not be read.
#[derive(Serialize, JsonSchema)]
struct Gap<'a> {
    kind: Name<ErrorKind>,
    offset: Option<u64>,
    message: &'a str,
    /// The limit that stopped the reading, if one did.
    limit: Option<Name<Limit>>,
}

impl<'a> FileHead<'a> {
    pub(crate) fn new(file: &'a File) -> Self {
        let package = file.package().map(|package| Package {
            name: &package.name,
            version: &package.version,
        });
        Self {
            path: file.path(),
            package,
            host: Text(file.host()),
            runtimes: texts(file.runtimes().iter().copied()),
            gaps: file.gaps().iter().map(Gap::new).collect(),
        }
    }
}

impl<'a> Gap<'a> {
    fn new(error: &'a Error) -> Self {
        Self {
            kind: Name(error.kind()),
            offset: error.offset(),
            message: error.message(),
            limit: error.limit().map(Name),
        }
    }
}
