//! What a saved host binary imports and exports.

use super::values::convert;
use crate::model::linkage::{Binding, Linkage, NeededLibrary, Symbol};
use crate::model::version::CudaVersion;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedLinkage {
    #[serde(with = "SavedBinding")]
    binding: Binding,
    needed: Vec<SavedLibrary>,
    unbound: Vec<String>,
    has_unread_imports: bool,
    folder: String,
    search_folders: Vec<String>,
    library_name: Option<String>,
    exports: Option<Vec<SavedSymbol>>,
    compiler_release: Option<CudaVersion>,
}

impl From<&Linkage> for SavedLinkage {
    fn from(linkage: &Linkage) -> Self {
        Self {
            binding: linkage.binding,
            needed: convert(&linkage.needed),
            unbound: linkage.unbound.clone(),
            has_unread_imports: linkage.has_unread_imports,
            folder: linkage.folder.clone(),
            search_folders: linkage.search_folders.clone(),
            library_name: linkage.library_name.clone(),
            exports: linkage.exports.as_ref().map(convert),
            compiler_release: linkage.compiler_release,
        }
    }
}

impl From<SavedLinkage> for Linkage {
    fn from(saved: SavedLinkage) -> Self {
        let mut exports: Option<Vec<Symbol>> = saved.exports.map(convert);
        if let Some(exports) = &mut exports {
            exports.sort();
        }
        Self {
            binding: saved.binding,
            needed: convert(saved.needed),
            unbound: saved.unbound,
            has_unread_imports: saved.has_unread_imports,
            folder: saved.folder,
            search_folders: saved.search_folders,
            library_name: saved.library_name,
            exports,
            compiler_release: saved.compiler_release,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Binding", rename_all = "kebab-case")]
enum SavedBinding {
    AtLoad,
    ByOpener,
    AtFirstCall,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedLibrary {
    name: String,
    symbols: Vec<SavedSymbol>,
}

impl From<&NeededLibrary> for SavedLibrary {
    fn from(library: &NeededLibrary) -> Self {
        Self {
            name: library.name.clone(),
            symbols: convert(&library.symbols),
        }
    }
}

impl From<SavedLibrary> for NeededLibrary {
    fn from(saved: SavedLibrary) -> Self {
        Self {
            name: saved.name,
            symbols: convert(saved.symbols),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedSymbol {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
}

impl From<&Symbol> for SavedSymbol {
    fn from(symbol: &Symbol) -> Self {
        Self {
            name: symbol.name.clone(),
            version: symbol.version.clone(),
        }
    }
}

impl From<SavedSymbol> for Symbol {
    fn from(saved: SavedSymbol) -> Self {
        Self::new(saved.name, saved.version)
    }
}
