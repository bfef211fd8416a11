//! Reading GPU code, and its table of support.

use crate::arguments::{array, c_string, required, text, to_path};
use crate::error::{Error, guard};
use crate::strings::{hand_over, written};
use gpuport::{Catalog, Reader};
use gpuport_report::{Inputs, InspectReport, Report};
use std::ffi::{c_char, c_void};
use std::sync::Arc;

/// The GPU code that was found in an input, and what it needs. It does not refer to the input.
#[derive(Debug)]
pub struct Statement {
    /// Verdicts share it, so that they may outlive this handle.
    pub(crate) inputs: Arc<Inputs>,
}

impl Statement {
    fn boxed(name: &str, statement: gpuport::Statement) -> Box<Self> {
        let mut inputs = Inputs::new();
        inputs.add(name, Ok(statement));
        Box::new(Self {
            inputs: Arc::new(inputs),
        })
    }
}

/// Reads a file, an archive, a folder, or a statement that `gpuport save` wrote. On Windows the
/// path is UTF-8; elsewhere it is any bytes.
///
/// It fails if the path cannot be opened. Damage inside a file is no error: it shows in the
/// verdict. Files are not mapped into memory, so one that shrinks meanwhile raises no signal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuport_read_path(
    path: *const c_char,
    error: Option<&mut Option<Box<Error>>>,
) -> Option<Box<Statement>> {
    guard(error, || {
        // SAFETY: the header asks for a string or NULL.
        let path = to_path(required(unsafe { c_string(path) }, "path")?)?;
        let name = path.to_string_lossy();

        let statement = gpuport::read(path).map_err(|error| error.within(&name))?;
        Ok(Statement::boxed(&name, statement))
    })
}

/// Reads `length` bytes in memory, as if they were a file called `name`.
///
/// `bytes` may be NULL if `length` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuport_read_bytes(
    name: *const c_char,
    bytes: *const c_void,
    length: usize,
    error: Option<&mut Option<Box<Error>>>,
) -> Option<Box<Statement>> {
    guard(error, || {
        // SAFETY: the header asks for a string or NULL.
        let name = required(unsafe { text(name) }, "name")?;
        // SAFETY: the header asks for `length` bytes.
        let bytes = unsafe { array(bytes.cast::<u8>(), length, "bytes") }?;

        let statement = Reader::new().read_bytes(&name, bytes);
        Ok(Statement::boxed(&name, statement))
    })
}

/// The status on every GPU in the catalog: the document that `gpuport inspect --json` prints.
///
/// Free it with gpuport_string_free().
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_support_json(
    statement: Option<&Statement>,
    error: Option<&mut Option<Box<Error>>>,
) -> *mut c_char {
    hand_over(guard(error, || {
        let inputs = &required(statement, "statement")?.inputs;
        let report = InspectReport::new(inputs, Catalog::builtin(), &[]);
        written(|out| report.write_json(out))
    }))
}

/// Frees a statement.
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_statement_free(statement: Option<Box<Statement>>) {
    drop(statement);
}
