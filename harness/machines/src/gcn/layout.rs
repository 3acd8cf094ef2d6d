//! Where everything is in the simulated address spaces.

use std::ops::Range;

pub(super) const LANES: usize = 64;

/// Every instruction takes this many bytes. That is the true size of those that `@rel32` addends count on.
pub(super) const INSTRUCTION_BYTES: u64 = 8;
pub(super) const CODE: u64 = 0x21_0000_0000;
/// Addresses for functions that the assembly does not define, [`STUB_BYTES`] apart.
pub(super) const STUBS: u64 = 0x22_0000_0000;
pub(super) const STUB_BYTES: u64 = 256;
pub(super) const SPARE_STUB: u64 = STUBS - STUB_BYTES;
/// The return address of the function under test.
pub(super) const CALLER: u64 = 0x23_4567_89a0;
/// The data directives' bytes. They are below the code, so that a lost high half of an offset shows.
pub(super) const DATA: u64 = 0x1f_8000_0000;
/// The table of addresses that `@gotpcrel32` refers to.
pub(super) const GOT: u64 = 0x1f_4000_0000;
/// Variables that the module only declares.
pub(super) const EXTERNALS: u64 = 0x24_0000_0000;

pub(super) const DISPATCH_PACKET: u64 = 0x30_0000_1000;
pub(super) const QUEUE: u64 = 0x30_0000_2000;
pub(super) const KERNEL_ARGUMENTS: u64 = 0x30_0001_0000;

/// These cross a multiple of 4 GiB.
pub(super) const GLOBAL_BUFFERS: Range<u64> = 0x7f_8000_0000..0x80_8000_0000;
pub(super) const LOW_BUFFERS: Range<u64> = 0x1000_0000..0x7000_0000;

/// The scratch memory of wave `n` starts `n + 1` strides above this, so code that ignores its offset has none.
pub(super) const SCRATCH: u64 = 0x40_ff00_0000;
pub(super) const SCRATCH_STRIDE: u64 = 0x100_0000;
/// One lane's stack ends here. Compilers know that, and assume that addresses in it have 17 bits.
pub(super) const STACK_END: u64 = 0x2_0000;
/// Where the stack pointer of the function under test points. It is aligned no better than the ABI promises.
pub(super) const STACK_START: u64 = 0x1_0010;
pub(super) const PRIVATE_BUFFERS: Range<u64> = 0x10_0000..0x4000_0000;

/// Pointers to LDS have 16 bits.
pub(super) const LDS_END: u64 = 0x1_0000;
/// LDS variables that the compiler leaves to a linker.
pub(super) const LINKED_LDS: u64 = 0x2_0000;

/// Where flat addresses reach LDS and scratch memory.
pub(super) const SHARED_APERTURE: u64 = 0x1_0000_0000_0000;
pub(super) const PRIVATE_APERTURE: u64 = 0x2_0000_0000_0000;

/// The numbers of the IR's address spaces, which also name the memories.
pub(super) const GLOBAL: u32 = 0;
pub(super) const LOCAL: u32 = 3;
pub(super) const PRIVATE: u32 = 5;

/// The buffer descriptor of scratch memory: swizzled, without a limit, and indexed by lane.
pub(super) fn scratch_descriptor(base: u64) -> [u32; 4] {
    [base as u32, (base >> 32) as u32 | 1 << 31, u32::MAX, 0xe8_0000]
}

pub(super) fn scratch_offset(wave: usize) -> u64 {
    (wave as u64 + 1) * SCRATCH_STRIDE
}
