//! Asks one release of `libamd_comgr` what HIP asks it.
//!
//! It runs in a process of its own, since each release brings its own version of LLVM.

#![expect(unsafe_code, reason = "comgr is a C library")]

use anyhow::{Result, ensure};
use libloading::Library;
use std::ffi::{CStr, CString, c_char};
use std::path::Path;
use std::{fs, ptr};

/// No code was chosen.
const NONE: &str = "none";
/// The bundle, or the code that was chosen from it, could not be read.
const ERROR: &str = "error";
/// The chosen code's own header is not for the device.
const MISMATCH: &str = "mismatch";

const TRIPLE: &str = "amdgcn-amd-amdhsa--";
/// HIP shows comgr this much of an uncompressed bundle.
const TABLE_SIZE: usize = 4096;
/// Where HIP reads a compressed bundle's length, whatever its version.
const LENGTH_OFFSET: usize = 8;

// From `amd_comgr.h`. The action's number is that of ROCm 6.2 and 6.3.
const KIND_EXECUTABLE: u32 = 0x8;
const KIND_FATBIN: u32 = 0x10;
const KIND_OBJ_BUNDLE: u32 = 0x14;
const ACTION_UNBUNDLE: u32 = 0x12;

/// Every handle of comgr is a struct of one 64-bit integer.
type Handle = u64;

#[repr(C)]
struct Query {
    isa: *const c_char,
    size: usize,
    offset: u64,
}

/// Calls `amd_comgr_NAME` with arguments of these types, and fails unless it succeeds.
macro_rules! call {
    ($library:expr, $name:literal $(, $argument:expr => $kind:ty)*) => {{
        type Function = unsafe extern "C" fn($($kind),*) -> u32;
        // SAFETY: each use states the types of `amd_comgr.h`, and its pointers outlive the call.
        let status = unsafe {
            let function = $library.get::<Function>(concat!("amd_comgr_", $name))?;
            function($($argument),*)
        };
        ensure!(status == 0, "{} returned {status}", $name);
    }};
}

/// Prints a line for each device: the target of the code that it would load, or why there is none.
pub(crate) fn serve(library: &Path, bundle: &Path, devices: &[String]) -> Result<()> {
    // SAFETY: loading comgr runs only its own initialisers.
    let comgr = Comgr(unsafe { Library::new(library) }?);
    let bundle = fs::read(bundle)?;
    for device in devices {
        let isa = CString::new(format!("{TRIPLE}{device}"))?;
        let answer = comgr.load(&bundle, &isa);
        println!("{}", answer.as_deref().unwrap_or(ERROR));
    }
    Ok(())
}

struct Comgr(Library);

impl Comgr {
    fn load(&self, bundle: &[u8], isa: &CStr) -> Result<String> {
        let code = if bundle.starts_with(&gpuport_offload::COMPRESSED_BUNDLE_MAGIC) {
            self.unbundle(bundle, isa)?
        } else {
            let table = self.data(KIND_FATBIN, &resized(bundle, TABLE_SIZE))?;
            let found = self.look_up(table, isa)?;
            bundle[found.offset as usize..][..found.size].to_vec()
        };
        if code.is_empty() {
            return Ok(NONE.into());
        }

        let code = self.data(KIND_EXECUTABLE, &code)?;
        if self.look_up(code, isa)?.size == 0 {
            return Ok(MISMATCH.into());
        }
        Ok(self.isa_name(code)?.replace(TRIPLE, ""))
    }

    fn data(&self, kind: u32, bytes: &[u8]) -> Result<Handle> {
        let mut data = 0;
        call!(self.0, "create_data", kind => u32, &mut data => *mut Handle);
        call!(self.0, "set_data",
            data => Handle, bytes.len() => usize, bytes.as_ptr() => *const u8);
        Ok(data)
    }

    fn look_up(&self, data: Handle, isa: &CStr) -> Result<Query> {
        let mut query = Query {
            isa: isa.as_ptr(),
            size: 0,
            offset: 0,
        };
        call!(self.0, "lookup_code_object", data => Handle, &mut query => *mut Query, 1 => usize);
        Ok(query)
    }

    fn isa_name(&self, code: Handle) -> Result<String> {
        let mut size = 0;
        call!(self.0, "get_data_isa_name",
            code => Handle, &mut size => *mut usize, ptr::null_mut() => *mut u8);
        let mut name = vec![0; size];
        call!(self.0, "get_data_isa_name",
            code => Handle, &mut size => *mut usize, name.as_mut_ptr() => *mut u8);
        Ok(CStr::from_bytes_until_nul(&name)?.to_str()?.into())
    }

    /// The code for the device, which is empty if there is none.
    fn unbundle(&self, bundle: &[u8], isa: &CStr) -> Result<Vec<u8>> {
        let length = u32::from_le_bytes(bundle[LENGTH_OFFSET..][..4].try_into()?);
        let data = self.data(KIND_OBJ_BUNDLE, &resized(bundle, length as usize))?;
        call!(self.0, "set_data_name", data => Handle, c"hipfatbin".as_ptr() => *const c_char);

        let input = self.data_set()?;
        let output = self.data_set()?;
        call!(self.0, "data_set_add", input => Handle, data => Handle);

        let id = CString::new(format!("hipv4-{}", isa.to_str()?))?;
        let ids = [id.as_ptr()];
        let mut action = 0;
        call!(self.0, "create_action_info", &mut action => *mut Handle);
        call!(self.0, "action_info_set_bundle_entry_ids",
            action => Handle, ids.as_ptr() => *const *const c_char, 1 => usize);
        call!(self.0, "do_action",
            ACTION_UNBUNDLE => u32, action => Handle, input => Handle, output => Handle);

        let mut code = 0;
        call!(self.0, "action_data_get_data",
            output => Handle, KIND_EXECUTABLE => u32, 0 => usize, &mut code => *mut Handle);
        self.bytes_of(code)
    }

    fn data_set(&self) -> Result<Handle> {
        let mut set = 0;
        call!(self.0, "create_data_set", &mut set => *mut Handle);
        Ok(set)
    }

    fn bytes_of(&self, data: Handle) -> Result<Vec<u8>> {
        let mut size = 0;
        call!(self.0, "get_data",
            data => Handle, &mut size => *mut usize, ptr::null_mut() => *mut u8);
        let mut bytes = vec![0; size];
        if size > 0 {
            call!(self.0, "get_data",
                data => Handle, &mut size => *mut usize, bytes.as_mut_ptr() => *mut u8);
        }
        Ok(bytes)
    }
}

/// In a library, zeros follow a bundle.
fn resized(bytes: &[u8], length: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes.resize(length, 0);
    bytes
}
