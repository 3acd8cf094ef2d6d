//! The few calls of the CUDA driver that are needed. The library is loaded when first asked for.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::ptr;

use libloading::Library;

use crate::Skip;

type Handle = *mut c_void;

/// Calls the driver's function of this name, with the types of its C prototype.
macro_rules! call {
    ($driver:expr, $name:literal $(, $arg:expr => $ty:ty)*) => {{
        // SAFETY: each use gives the types that `cuda.h` declares, and pointers that outlive the call.
        let status = unsafe { $driver.library.get::<unsafe extern "C" fn($($ty),*) -> c_int>($name.as_bytes()).map(|function| function($($arg),*)) };
        $driver.check($name, status)
    }};
}

/// One module and one block of memory on the first GPU.
pub(super) struct Driver {
    library: Library,
    module: Handle,
    pub(super) memory: std::ops::Range<u64>,
}

impl Driver {
    pub(super) fn new(ptx: &str, bytes: u64) -> Result<Driver, Skip> {
        // SAFETY: loading the driver's library runs only its own initializers.
        let library = unsafe { Library::new("libcuda.so.1") }
            .map_err(|error| Skip(format!("there is no CUDA driver: {error}")))?;
        let mut driver = Driver { library, module: ptr::null_mut(), memory: 0..0 };
        let (mut context, mut module, mut start, text) = (ptr::null_mut(), ptr::null_mut(), 0, c_string(ptx)?);
        call!(driver, "cuInit", 0 => c_uint)?;
        call!(driver, "cuDevicePrimaryCtxRetain", &mut context => *mut Handle, 0 => c_int)?;
        call!(driver, "cuCtxSetCurrent", context => Handle)?;
        call!(driver, "cuModuleLoadData", &mut module => *mut Handle, text.as_ptr() => *const c_char)?;
        driver.module = module;
        call!(driver, "cuMemAlloc_v2", &mut start => *mut u64, bytes as usize => usize)?;
        driver.memory = start..start + bytes;
        Ok(driver)
    }

    fn check(&self, function: &str, status: Result<c_int, libloading::Error>) -> Result<(), Skip> {
        let code = status.map_err(|error| Skip(format!("the CUDA driver lacks {function}: {error}")))?;
        if code == 0 {
            return Ok(());
        }
        let mut name = c"an unknown error".as_ptr();
        // SAFETY: this is the function's prototype, and it gives null or a static string.
        let name = unsafe {
            _ = self
                .library
                .get::<unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int>(b"cuGetErrorName")
                .map(|get| get(code, &mut name));
            if name.is_null() { c"an unknown error" } else { CStr::from_ptr(name) }
        };
        Err(Skip(format!("{function} gave {}", name.to_string_lossy())))
    }

    /// The address and size of a variable.
    pub(super) fn variable(&self, name: &str) -> Result<(u64, u64), Skip> {
        let (mut address, mut size, name) = (0, 0, c_string(name)?);
        call!(self, "cuModuleGetGlobal_v2", &mut address => *mut u64, &mut size => *mut usize, self.module => Handle, name.as_ptr() => *const c_char)?;
        Ok((address, size as u64))
    }

    pub(super) fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Skip> {
        call!(self, "cuMemcpyHtoD_v2", address => u64, bytes.as_ptr() => *const u8, bytes.len() => usize)
    }

    pub(super) fn read(&self, address: u64, count: usize) -> Result<Vec<u8>, Skip> {
        let mut bytes = vec![0; count];
        call!(self, "cuMemcpyDtoH_v2", bytes.as_mut_ptr() => *mut u8, address => u64, count => usize).map(|()| bytes)
    }

    /// Starts one block of threads. Each of `params` has at least the size that the kernel declares.
    pub(super) fn launch(&self, kernel: &str, [x, y, z]: [u32; 3], params: &[Vec<u8>]) -> Result<(), Skip> {
        let (mut function, name) = (ptr::null_mut(), c_string(kernel)?);
        call!(self, "cuModuleGetFunction", &mut function => *mut Handle, self.module => Handle, name.as_ptr() => *const c_char)?;
        let params: Vec<*const u8> = params.iter().map(|bytes| bytes.as_ptr()).collect();
        call!(
            self, "cuLaunchKernel", function => Handle, 1 => c_uint, 1 => c_uint, 1 => c_uint, x => c_uint, y => c_uint, z => c_uint,
            0 => c_uint, ptr::null_mut() => Handle, params.as_ptr() => *const *const u8, ptr::null() => *const c_void
        )
    }

    /// Fails if the kernel did.
    pub(super) fn wait(&self) -> Result<(), Skip> {
        call!(self, "cuCtxSynchronize")
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        _ = call!(self, "cuMemFree_v2", self.memory.start => u64);
        _ = call!(self, "cuModuleUnload", self.module => Handle);
    }
}

fn c_string(text: &str) -> Result<CString, Skip> {
    CString::new(text).map_err(|_| Skip::new("a NUL in the assembly"))
}
