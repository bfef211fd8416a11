//! Which package each file belongs to, from the metadata that lies beside it.

use crate::read::found::Found;
use crate::source::input::Input;
use crate::{Host, Package, Runtime, Statement};
use indexmap::IndexMap;
use std::{collections::HashMap, sync::Arc};

const MAX_MANIFEST: u64 = 32 << 20;

/// Packages whose names start so hold GPU code.
const GPU_PACKAGES: &[&str] = &[
    "nvidia",
    "cuda",
    "cudnn",
    "cupy",
    "cutensor",
    "nccl",
    "tensorrt",
    "torch",
    "pytorch",
    "triton",
    "jax-cuda",
    "jax-rocm",
    "rocm",
    "rocblas",
    "hip",
    "miopen",
    "onemkl-sycl",
    "intel-sycl",
    "libcublas",
    "libcudart",
    "libcudnn",
    "libcufft",
    "libcurand",
    "libcusolver",
    "libcusparse",
    "libnccl",
    "libnpp",
    "libnv",
    "libroc",
    "libamdhip",
    "libtorch",
];

/// What one metadata file says. Several can describe one package.
#[derive(Default)]
pub(crate) struct Manifest {
    /// The same for all files of one package's metadata.
    key: String,
    /// Where the package's files start.
    root: String,
    package: Package,
    files: Vec<String>,
}

/// The values of a field in text shaped like mail headers.
fn fields<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let headers = text.lines().take_while(|line| !line.is_empty());
    headers.filter_map(move |line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

fn gpu_dependencies<'a>(requirements: impl Iterator<Item = &'a str>) -> Vec<String> {
    let required =
        requirements.filter(|requirement| !requirement.replace(' ', "").contains("extra=="));
    let names = required.filter_map(|text| {
        text.trim()
            .split(|c: char| !c.is_alphanumeric() && !"-_.+".contains(c))
            .next()
    });
    names
        .filter(|name| {
            GPU_PACKAGES
                .iter()
                .any(|start| name.to_lowercase().starts_with(start))
        })
        .map(String::from)
        .collect()
}

impl Manifest {
    pub(crate) fn read(path: &str, input: &mut Input<'_>) -> Option<Self> {
        let (folder, name) = path.rsplit_once(['/', '\\'])?;
        let (root, folder_name) = folder.split_at(folder.rfind(['/', '\\']).map_or(0, |at| at + 1));
        let mut manifest = Self {
            key: folder.into(),
            root: root.into(),
            ..Self::default()
        };
        let mut text = || String::from_utf8_lossy(input.get(0, MAX_MANIFEST)).into_owned();
        let first = |text: &str, name| fields(text, name).next().unwrap_or_default().to_owned();
        let package = &mut manifest.package;
        match (folder_name.strip_suffix(".dist-info"), name) {
            (Some(_), "METADATA") => {
                let text = text();
                (package.name, package.version) = (first(&text, "Name"), first(&text, "Version"));
                package.gpu_dependencies = gpu_dependencies(fields(&text, "Requires-Dist"));
            }
            (Some(_), "WHEEL") => {
                let hosts: Vec<Host> = fields(&text(), "Tag")
                    .filter_map(|tag| tag.rsplit('-').next()?.parse().ok())
                    .collect();
                package.host = hosts
                    .first()
                    .copied()
                    .filter(|first| hosts.iter().all(|host| host == first))?;
            }
            (Some(stem), "RECORD") => {
                let (name, version) = stem.rsplit_once('-').unwrap_or((stem, ""));
                (package.name, package.version) = (name.into(), version.into());
                let paths =
                    |line: &str| Some(line.rsplitn(3, ',').last()?.trim_matches('"').to_owned());
                manifest.files = text().lines().filter_map(paths).collect();
            }
            (None, "control") if folder_name.starts_with("control.tar") => {
                let text = text();
                (package.name, package.version) =
                    (first(&text, "Package"), first(&text, "Version"));
                package.host = first(&text, "Architecture").parse().unwrap_or_default();
                package.gpu_dependencies = gpu_dependencies(first(&text, "Depends").split(','));
            }
            #[cfg(feature = "archives")]
            _ if (folder_name == "conda-meta" && name.ends_with(".json"))
                || (folder_name, name) == ("info", "index.json") =>
            {
                manifest.read_conda(path, &text())?;
            }
            _ => return None,
        }
        Some(manifest)
    }

    #[cfg(feature = "archives")]
    fn read_conda(&mut self, path: &str, text: &str) -> Option<()> {
        let json: serde_json::Value = serde_json::from_str(text).ok()?;
        let list = |key| {
            json[key]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(serde_json::Value::as_str)
        };
        (self.package.name, self.package.version) = (
            json["name"].as_str()?.into(),
            json["version"].as_str()?.into(),
        );
        self.package.host = json["subdir"]
            .as_str()
            .and_then(|subdir| subdir.parse().ok())
            .unwrap_or_default();
        self.package.gpu_dependencies = gpu_dependencies(list("depends"));
        self.files = list("files").map(String::from).collect();
        // A `.conda` file keeps its metadata in one inner archive and its files in another.
        if let Some((outer, _)) = self.root.rsplit_once("!/info-") {
            self.root = format!("{outer}!/");
        }
        self.key = path.into();
        Some(())
    }

    fn merge(&mut self, other: Self) {
        // METADATA spells the name better than the folder does.
        if self.package.name.is_empty()
            || (other.files.is_empty() && !other.package.name.is_empty())
        {
            (self.package.name, self.package.version) = (other.package.name, other.package.version);
        }
        if other.package.host != Host::default() {
            self.package.host = other.package.host;
        }
        self.package
            .gpu_dependencies
            .extend(other.package.gpu_dependencies);
        self.files.extend(other.files);
        self.root = other.root;
    }
}

/// A file's path, then the archives that hold it, innermost first, each with and without its `!/`.
fn path_and_holders(path: &str) -> impl Iterator<Item = &str> {
    [path].into_iter().chain(
        path.rmatch_indices("!/")
            .flat_map(move |(at, _)| [&path[..at + 2], &path[..at]]),
    )
}

/// RECORD reaches outside its folder with `../`.
fn joined(root: &str, relative: &str) -> String {
    match (
        relative.strip_prefix("../"),
        root.trim_end_matches('/').rsplit_once('/'),
    ) {
        (Some(rest), Some((parent, _))) => joined(&format!("{parent}/"), rest),
        _ => format!("{root}{relative}"),
    }
}

pub(crate) fn attach(mut found: Found) -> Statement {
    found.manifests.sort_by(|a, b| a.0.cmp(&b.0));
    let mut manifests: IndexMap<String, Manifest> = IndexMap::new();
    for (_, manifest) in found.manifests {
        manifests
            .entry(manifest.key.clone())
            .or_default()
            .merge(manifest);
    }
    manifests.retain(|_, manifest| !manifest.package.name.is_empty());
    let mut owners = HashMap::new();
    for (index, manifest) in manifests.values().enumerate() {
        owners.extend(
            manifest
                .files
                .iter()
                .map(|file| (joined(&manifest.root, file), index)),
        );
        // Metadata at the top of an archive speaks for all of it.
        owners.extend(
            manifest
                .root
                .ends_with("!/")
                .then(|| (manifest.root.clone(), index)),
        );
    }
    let owner = |path: &str| {
        path_and_holders(&path.replace('\\', "/")).find_map(|path| owners.get(path).copied())
    };
    let mut packages: Vec<Package> = manifests
        .into_values()
        .map(|manifest| manifest.package)
        .collect();
    found.runtimes.sort_by_key(|&(_, runtime)| runtime);
    for (path, runtime) in &found.runtimes {
        let is_same_vendor =
            |known: &Runtime| std::mem::discriminant(known) == std::mem::discriminant(runtime);
        if let Some(package) = owner(path)
            .map(|index| &mut packages[index])
            .filter(|p| !p.runtimes.iter().any(is_same_vendor))
        {
            package.runtimes.push(*runtime);
        }
    }
    let packages: Vec<_> = packages.into_iter().map(Arc::new).collect();
    let files = found
        .files
        .into_iter()
        .map(|file| match owner(file.path()) {
            Some(index) => file.with_package(packages[index].clone()),
            None => file,
        });
    Statement::new(files.collect(), packages)
}
