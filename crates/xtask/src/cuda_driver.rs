//! The installed CUDA driver, asked in a process of its own: it reads its JIT settings once, at start.
#![allow(unsafe_code)]

use anyhow::{Context, Result, ensure};
use std::ffi::{CStr, c_char, c_void};
use std::io::{BufRead, Read, Seek, SeekFrom};
use std::ptr::null_mut;

type Handle = *mut c_void;

/// Reads lines of `offset size path`, loads each, and prints what the driver returned.
pub(crate) fn serve() -> Result<()> {
    let name = if cfg!(windows) {
        "nvcuda.dll"
    } else {
        "libcuda.so.1"
    };
    // SAFETY: these are the driver API's documented signatures, and every pointer outlives its call.
    unsafe {
        let driver = libloading::Library::new(name).context("no NVIDIA driver is installed")?;
        let start = driver.get::<unsafe extern "C" fn(u32) -> i32>("cuInit")?;
        let retain = driver
            .get::<unsafe extern "C" fn(*mut Handle, i32) -> i32>("cuDevicePrimaryCtxRetain")?;
        let enter = driver.get::<unsafe extern "C" fn(Handle) -> i32>("cuCtxSetCurrent")?;
        let load = driver
            .get::<unsafe extern "C" fn(*mut Handle, *const u8) -> i32>("cuModuleLoadData")?;
        let unload = driver.get::<unsafe extern "C" fn(Handle) -> i32>("cuModuleUnload")?;
        let name_of =
            driver.get::<unsafe extern "C" fn(i32, *mut *const c_char) -> i32>("cuGetErrorName")?;
        let mut context = null_mut();
        ensure!(
            start(0) == 0 && retain(&mut context, 0) == 0 && enter(context) == 0,
            "the driver found no GPU"
        );
        for line in std::io::stdin().lock().lines() {
            let (image, mut module, mut text) =
                (read(&line?)?, null_mut(), c"an unnamed error".as_ptr());
            let code = load(&mut module, image.as_ptr());
            ensure!(
                (code != 0 || unload(module) == 0) && name_of(code, &mut text) == 0,
                "the driver failed after a load"
            );
            println!("{}", CStr::from_ptr(text).to_string_lossy());
        }
    }
    Ok(())
}

/// With the NUL that PTX must end in.
fn read(line: &str) -> Result<Vec<u8>> {
    let [offset, size, path] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        anyhow::bail!("bad request `{line}`")
    };
    let (mut file, mut image) = (std::fs::File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(offset.parse()?))?;
    file.take(size.parse()?).read_to_end(&mut image)?;
    image.push(0);
    Ok(image)
}
