//! Loads modules with the installed CUDA driver.
//!
//! This runs in a process of its own, because the driver reads its JIT settings only once, and
//! because some modules crash it.
#![allow(unsafe_code)]

use anyhow::{Context, Result, ensure};
use gpuport::Parameter;
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ptr;
use std::str::FromStr;

/// Reads one [`Request`] from each line of the standard input, and prints the name of its result.
pub(crate) fn serve() -> Result<()> {
    let driver = CudaDriver::open()?;
    for line in io::stdin().lines() {
        let request: Request = line?.parse()?;
        println!("{}", driver.load(request.read()?)?);
    }
    Ok(())
}

/// Where a module lies. As text, it is `OFFSET SIZE PATH`.
#[derive(Debug, PartialEq)]
pub(crate) struct Request {
    pub(crate) path: String,
    pub(crate) offset: u64,
    pub(crate) size: u64,
}

impl Request {
    fn read(&self) -> Result<Vec<u8>> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.offset))?;

        let mut module = Vec::new();
        file.take(self.size).read_to_end(&mut module)?;
        Ok(module)
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.offset, self.size, self.path)
    }
}

impl FromStr for Request {
    type Err = anyhow::Error;

    fn from_str(line: &str) -> Result<Self> {
        let mut fields = line.splitn(3, ' ');
        let mut next_field = || fields.next().context("a request lacks a field");
        Ok(Self {
            offset: next_field()?.parse()?,
            size: next_field()?.parse()?,
            path: next_field()?.to_owned(),
        })
    }
}

/// A `CUresult`.
type Status = c_int;
/// A `CUcontext`, a `CUmodule` or a `CUfunction`.
type Handle = *mut c_void;

// The signatures in `cuda.h`.
type Init = unsafe extern "C" fn(flags: c_uint) -> Status;
type RetainContext = unsafe extern "C" fn(context: *mut Handle, device: c_int) -> Status;
type SetContext = unsafe extern "C" fn(context: Handle) -> Status;
type LoadModule = unsafe extern "C" fn(module: *mut Handle, image: *const u8) -> Status;
type UnloadModule = unsafe extern "C" fn(module: Handle) -> Status;
type GetFunction =
    unsafe extern "C" fn(function: *mut Handle, module: Handle, name: *const c_char) -> Status;
type GetAttribute =
    unsafe extern "C" fn(value: *mut c_int, attribute: c_int, function: Handle) -> Status;
type GetParameter = unsafe extern "C" fn(
    function: Handle,
    index: usize,
    offset: *mut usize,
    size: *mut usize,
) -> Status;
type GetErrorName = unsafe extern "C" fn(status: Status, name: *mut *const c_char) -> Status;

const SUCCESS: Status = 0;
// Values of `CUfunction_attribute`.
const MAX_THREADS_PER_BLOCK: c_int = 0;
const SHARED_SIZE_BYTES: c_int = 1;
const REQUIRED_CLUSTER_SHAPE: [c_int; 3] = [11, 12, 13];
const LIBRARY_NAME: &str = if cfg!(windows) {
    "nvcuda.dll"
} else {
    "libcuda.so.1"
};

/// What the driver says of launching a kernel.
#[derive(Debug, PartialEq)]
pub(crate) struct LaunchFacts {
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) max_threads: u32,
    pub(crate) static_shared: u64,
    /// Zeros if the kernel has no fixed cluster.
    pub(crate) cluster: [u32; 3],
}

/// The driver, with a context on the first GPU made current.
pub(crate) struct CudaDriver(Library);

impl CudaDriver {
    pub(crate) fn open() -> Result<Self> {
        // SAFETY: the library is the driver, whose functions have these signatures. `context`
        // outlives the call that writes to it.
        unsafe {
            let library = Library::new(LIBRARY_NAME).context("no NVIDIA driver is installed")?;
            let init = library.get::<Init>("cuInit")?;
            let retain_context = library.get::<RetainContext>("cuDevicePrimaryCtxRetain")?;
            let set_context = library.get::<SetContext>("cuCtxSetCurrent")?;

            let mut context = ptr::null_mut();
            check(init(0), "find a GPU")?;
            check(retain_context(&mut context, 0), "make a context")?;
            check(set_context(context), "enter its context")?;
            Ok(Self(library))
        }
    }

    /// Loads a module and unloads it again. Returns the result's name, such as `CUDA_SUCCESS`.
    pub(crate) fn load(&self, mut image: Vec<u8>) -> Result<String> {
        // The driver is not told the length, so PTX must end with a NUL.
        image.push(0);

        // SAFETY: the functions have these signatures, and `module` and `image` outlive the calls.
        // A damaged image can still crash the driver, which the parent process is prepared for.
        unsafe {
            let load = self.0.get::<LoadModule>("cuModuleLoadData")?;
            let unload = self.0.get::<UnloadModule>("cuModuleUnload")?;

            let mut module = ptr::null_mut();
            let status = load(&mut module, image.as_ptr());
            if status == SUCCESS {
                check(unload(module), "unload a module")?;
            }
            self.name_of(status)
        }
    }

    /// Loads a module, and asks about each of these kernels.
    pub(crate) fn launch_facts(
        &self,
        mut image: Vec<u8>,
        kernels: &[&str],
    ) -> Result<Vec<LaunchFacts>> {
        image.push(0);

        // SAFETY: as in `load`. Each name outlives its call, and the functions do not outlive their
        // module.
        unsafe {
            let load = self.0.get::<LoadModule>("cuModuleLoadData")?;
            let unload = self.0.get::<UnloadModule>("cuModuleUnload")?;
            let get_function = self.0.get::<GetFunction>("cuModuleGetFunction")?;

            let mut module = ptr::null_mut();
            check(load(&mut module, image.as_ptr()), "load a module")?;
            let mut facts = Vec::new();
            for &kernel in kernels {
                let name = CString::new(kernel)?;
                let mut function = ptr::null_mut();
                check(
                    get_function(&mut function, module, name.as_ptr()),
                    "find a kernel",
                )?;
                facts.push(self.facts_of(function)?);
            }
            check(unload(module), "unload a module")?;
            Ok(facts)
        }
    }

    /// # Safety
    ///
    /// `function` is a kernel of a module that is loaded.
    unsafe fn facts_of(&self, function: Handle) -> Result<LaunchFacts> {
        // SAFETY: the functions have these signatures, and write only to the variables given.
        unsafe {
            let get_attribute = self.0.get::<GetAttribute>("cuFuncGetAttribute")?;
            let get_parameter = self.0.get::<GetParameter>("cuFuncGetParamInfo")?;
            let attribute = |number| -> Result<u32> {
                let mut value = 0;
                check(
                    get_attribute(&mut value, number, function),
                    "describe a kernel",
                )?;
                Ok(value.try_into()?)
            };

            // The first index that it refuses is the number of parameters.
            let mut parameters = Vec::new();
            let mut offset = 0;
            let mut size = 0;
            while get_parameter(function, parameters.len(), &mut offset, &mut size) == SUCCESS {
                parameters.push(Parameter::new(offset.try_into()?, size.try_into()?));
            }

            let [width, height, depth] = REQUIRED_CLUSTER_SHAPE.map(attribute);
            Ok(LaunchFacts {
                parameters,
                max_threads: attribute(MAX_THREADS_PER_BLOCK)?,
                static_shared: attribute(SHARED_SIZE_BYTES)?.into(),
                cluster: [width?, height?, depth?],
            })
        }
    }

    fn name_of(&self, status: Status) -> Result<String> {
        // SAFETY: the function has this signature. If it succeeds, `name` is a static C string.
        unsafe {
            let get_name = self.0.get::<GetErrorName>("cuGetErrorName")?;

            let mut name = ptr::null();
            check(get_name(status, &mut name), "name a result")?;
            Ok(CStr::from_ptr(name).to_string_lossy().into_owned())
        }
    }
}

fn check(status: Status, task: &str) -> Result<()> {
    ensure!(
        status == SUCCESS,
        "the driver could not {task} (error {status})"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_survives_as_text_with_spaces_in_its_path() {
        let request = Request {
            path: "my files/a b.so".into(),
            offset: 4096,
            size: 72,
        };
        assert_eq!(request.to_string().parse::<Request>().unwrap(), request);
    }

    #[test]
    fn a_request_needs_a_path() {
        assert!("4096 72".parse::<Request>().is_err());
    }

    #[test]
    fn a_request_reads_its_part_of_the_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "host module host").unwrap();
        let request = Request {
            path: file.path().display().to_string(),
            offset: 5,
            size: 6,
        };
        assert_eq!(request.read().unwrap(), b"module");
    }
}
