//! What an outside judge said in earlier runs, kept in a folder under `real/`.

use crate::shell::root;
use anyhow::Result;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

pub(crate) struct Answers {
    folder: PathBuf,
}

impl Answers {
    /// `judge` is all that its answers depend on apart from the question, such as its version.
    pub(crate) fn open(name: &str, judge: impl Hash) -> Result<Self> {
        let folder = root().join("real").join(name).join(digest(judge));
        fs::create_dir_all(&folder)?;
        Ok(Self { folder })
    }

    pub(crate) fn get(&self, question: impl Hash) -> Option<String> {
        fs::read_to_string(self.folder.join(digest(question))).ok()
    }

    pub(crate) fn set(&self, question: impl Hash, answer: &str) -> Result<()> {
        // Another run may be reading, and must not see half an answer.
        let draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        fs::write(&draft, answer)?;
        draft.persist(self.folder.join(digest(question)))?;
        Ok(())
    }
}

/// A new toolchain may hash differently, which costs only the time to ask again.
fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
