//! Finding a settings file, and reading values from it.

use crate::settings::check_options::CheckOptions;
use crate::settings::gate_options::GateOptions;
use crate::settings::keys;
use crate::settings::table::{self, Layout, Setting};
use crate::text::decode_text;
use crate::tools::gate::Gate;
use gpuport_core::{Catalog, Error, ErrorKind};
use std::path::{Path, PathBuf};

const OWN_FILE: &str = "gpuport.toml";
const PROJECT_FILE: &str = "pyproject.toml";

/// A settings file. The default is one that sets nothing.
///
/// Values are read when they are asked for, so a mistake in a gate's settings stops only the gate.
/// The offset of an error in a value is into [`Settings::text`].
#[derive(Clone, Debug, Default)]
pub struct Settings {
    path: PathBuf,
    text: String,
    layout: Layout,
}

impl Settings {
    /// Reads a file. One that is called `pyproject.toml` must have `[tool.gpuport]`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let settings = Self::open(path.as_ref())?;
        if settings.is_for_other_tools() {
            let message = format!("{} has no [tool.gpuport]", settings.path.display());
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
        Ok(settings)
    }

    /// Reads the nearest `gpuport.toml`, or `pyproject.toml` with `[tool.gpuport]`, in `folder` or
    /// above it. If there is none, nothing is set.
    pub fn find(folder: impl AsRef<Path>) -> Result<Self, Error> {
        for folder in folder.as_ref().ancestors() {
            for name in [OWN_FILE, PROJECT_FILE] {
                let path = folder.join(name);
                if !path.is_file() {
                    continue;
                }
                let settings = Self::open(&path)?;
                if !settings.is_for_other_tools() {
                    return Ok(settings);
                }
            }
        }
        Ok(Self::default())
    }

    /// The path of the file; empty if there is none.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The [decoded](decode_text) text of the file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The catalog file that is named. A relative path starts from the folder of the settings.
    pub fn catalog_file(&self) -> Result<Option<PathBuf>, Error> {
        // Every command asks this at start-up, and most files need no parsing for the answer.
        if !self.text.contains(keys::CATALOG) {
            return Ok(None);
        }
        let settings = self.parse()?.unwrap_or_default();
        let Some(setting) = catalog_setting(&settings) else {
            return Ok(None);
        };
        Ok(Some(self.folder().join(setting.string()?)))
    }

    /// What is optional or excluded, and the fleet. A relative path starts from the folder of the
    /// settings.
    pub fn check_options(&self) -> Result<CheckOptions, Error> {
        if !keys::FOR_CHECK.iter().any(|key| self.text.contains(key)) {
            return Ok(CheckOptions::default());
        }
        keys::check_options(&self.parse()?.unwrap_or_default(), self.folder())
    }

    /// What is asked of the gate. Names such as `cuda12.4` are looked up in `catalog`.
    pub fn gate_options(&self, catalog: &'static Catalog) -> Result<GateOptions, Error> {
        keys::gate_options(&self.parse()?.unwrap_or_default(), self.folder(), catalog)
    }

    fn open(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path)
            .map_err(|error| Error::new(ErrorKind::Io, format!("{}: {error}", path.display())))?;
        let layout = if path.ends_with(PROJECT_FILE) {
            Layout::ToolTable
        } else {
            Layout::TopLevel
        };
        Ok(Self {
            path: path.to_owned(),
            text: decode_text(&bytes),
            layout,
        })
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn parse(&self) -> Result<Option<Vec<Setting<'_>>>, Error> {
        table::parse(&self.text, self.layout)
    }

    /// Whether this is a `pyproject.toml` without `[tool.gpuport]`. One that names gpuport and is
    /// not valid TOML may be ours, so it is kept, and gives its error when a value is asked for.
    fn is_for_other_tools(&self) -> bool {
        match self.layout {
            Layout::TopLevel => false,
            Layout::ToolTable => !self.text.contains("gpuport") || matches!(self.parse(), Ok(None)),
        }
    }
}

fn catalog_setting<'a>(settings: &'a [Setting<'a>]) -> Option<&'a Setting<'a>> {
    settings
        .iter()
        .find(|setting| setting.key() == keys::CATALOG)
}

impl Gate {
    /// Reads `gpuport.toml`. An error's offset is into the [decoded text](decode_text).
    ///
    /// This opens no file, so it refuses the key `catalog`. [`Settings`] reads that too.
    pub fn from_settings(bytes: &[u8]) -> Result<Self, Error> {
        Ok(gate_from_bytes(bytes, Layout::TopLevel)?.unwrap_or_default())
    }

    /// As [`Gate::from_settings`], for `[tool.gpuport]` of `pyproject.toml`, if that is there.
    pub fn from_pyproject(bytes: &[u8]) -> Result<Option<Self>, Error> {
        gate_from_bytes(bytes, Layout::ToolTable)
    }
}

fn gate_from_bytes(bytes: &[u8], layout: Layout) -> Result<Option<Gate>, Error> {
    let text = decode_text(bytes);
    let Some(settings) = table::parse(&text, layout)? else {
        return Ok(None);
    };
    let names_a_file = |it: &&Setting<'_>| [keys::CATALOG, keys::DEVICE].contains(&it.key());
    if let Some(setting) = settings.iter().find(names_a_file) {
        let key = setting.key();
        let message = format!("`{key}` can be used only in settings that are read from a path");
        return Err(setting.error_at_key(message));
    }
    let catalog = Catalog::builtin();
    let options = keys::gate_options(&settings, Path::new(""), catalog)?;
    Ok(Some(options.into_gate(catalog)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;
    use tempfile::TempDir;

    /// A folder with a subfolder `inner`, and these files by path and text.
    fn project(files: &[(&str, &str)]) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("inner")).unwrap();
        for (path, text) in files {
            fs::write(folder.path().join(path), text).unwrap();
        }
        folder
    }

    fn found_from_inner(project: &TempDir) -> Settings {
        Settings::find(project.path().join("inner")).unwrap()
    }

    #[test]
    fn the_nearest_file_is_found() {
        let project = project(&[(OWN_FILE, ""), ("inner/pyproject.toml", "[tool.gpuport]")]);
        assert!(found_from_inner(&project).path().ends_with(PROJECT_FILE));
    }

    #[test]
    fn our_own_file_comes_before_the_project_in_one_folder() {
        let project = project(&[(OWN_FILE, ""), (PROJECT_FILE, "[tool.gpuport]")]);
        assert!(found_from_inner(&project).path().ends_with(OWN_FILE));
    }

    #[test]
    fn a_project_without_our_table_is_passed_over() {
        let other = "[project]\ndependencies = ['gpuport']";
        let project = project(&[(OWN_FILE, ""), ("inner/pyproject.toml", other)]);
        assert!(found_from_inner(&project).path().ends_with(OWN_FILE));
    }

    #[test]
    fn a_named_project_must_have_our_table() {
        let project = project(&[(PROJECT_FILE, "[project]")]);
        let error = Settings::read(project.path().join(PROJECT_FILE)).unwrap_err();
        assert!(error.message().ends_with("has no [tool.gpuport]"));
    }

    #[test]
    fn the_catalog_is_found_from_the_folder_of_the_settings() {
        let project = project(&[(OWN_FILE, "catalog = 'gpus.toml'")]);
        let file = found_from_inner(&project).catalog_file().unwrap();
        assert_eq!(file, Some(project.path().join("gpus.toml")));
    }

    #[test]
    fn a_mistake_in_the_gate_does_not_hide_the_catalog() {
        let project = project(&[(OWN_FILE, "catalog = 'gpus.toml'\narch = 'none'")]);
        let settings = found_from_inner(&project);
        assert!(settings.catalog_file().is_ok());
        assert!(settings.gate_options(Catalog::builtin()).is_err());
    }

    #[test]
    fn bytes_alone_cannot_name_a_catalog() {
        let error = Gate::from_settings(b"catalog = 'gpus.toml'").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidValue);
    }
}
