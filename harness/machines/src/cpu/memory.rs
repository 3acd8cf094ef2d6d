//! The child's memory. Only the pages of a trial's buffers are mapped, so a stray access crashes.

use std::ops::Range;

use litdiff_oracle::contract::{Fault, Region};

use super::arch::Arch;
use super::link::Executable;
use super::process::Process;
use super::stop::Stop;
use crate::Skip;

pub(super) const STACK: Range<u64> = 0x4800_0000..0x4a00_0000;

/// Where the oracle may put buffers.
pub(super) fn buffers(arch: &Arch) -> Range<u64> {
    if arch.word == 8 { 0x20_0000_0000..0x21_0000_0000 } else { 0x5000_0000..0xe000_0000 }
}

fn has(sorted: &[Range<u64>], run: &Range<u64>) -> bool {
    sorted.binary_search_by_key(&(run.start, run.end), |own| (own.start, own.end)).is_ok()
}

/// A process, and what is mapped in it. A system call does not crash on a bad address, so each is checked here.
pub(super) struct Memory<'a> {
    pub(super) process: Process<'a>,
    arch: &'a Arch,
    executable: &'a Executable,
    /// Sorted, and apart from each other.
    pages: Vec<Range<u64>>,
}

impl<'a> Memory<'a> {
    pub(super) fn start(arch: &'a Arch, executable: &'a Executable) -> Result<Self, Skip> {
        let mut process = Process::start(arch, executable)?;
        process.map(STACK.start, STACK.end - STACK.start);
        process.read(&[(STACK.start, 1)]).map_err(|_| Skip::new("the linked program does not start"))?;
        Ok(Memory { process, arch, executable, pages: Vec::new() })
    }

    /// Makes these regions the only buffers, and fills them.
    pub(super) fn prepare(&mut self, regions: &[Region]) -> Result<(), Stop> {
        let (page, buffers) = (self.arch.page, buffers(self.arch));
        let around = |region: &Region| {
            region.address / page * page..(region.address + region.bytes.len() as u64).next_multiple_of(page)
        };
        let mut pages: Vec<_> = regions.iter().filter(|region| buffers.contains(&region.address)).map(around).collect();
        pages.sort_by_key(|run| run.start);
        pages.dedup_by(|next, run| {
            let touches = next.start <= run.end;
            run.end = if touches { run.end.max(next.end) } else { run.end };
            touches
        });
        self.pages
            .iter()
            .filter(|run| !has(&pages, run))
            .for_each(|run| self.process.unmap(run.start, run.end - run.start));
        pages
            .iter()
            .filter(|run| !has(&self.pages, run))
            .for_each(|run| self.process.map(run.start, run.end - run.start));
        self.pages = pages;
        let read_only = |_| Skip::new("a variable lies in read-only memory").into();
        regions.iter().try_for_each(|region| self.write(region.address, &region.bytes).map_err(read_only))
    }

    /// How many bytes from `address` on can be read, or written.
    pub(super) fn accessible(&self, address: u64, writing: bool) -> u64 {
        let segments =
            self.executable.segments.iter().filter(|(_, is_writable)| *is_writable || !writing).map(|(range, _)| range);
        let page = self.pages.get(self.pages.partition_point(|run| run.end <= address));
        page.into_iter()
            .chain([&STACK])
            .chain(segments)
            .find(|run| run.contains(&address))
            .map_or(0, |run| run.end - address)
    }

    fn check(&self, address: u64, bytes: usize, writing: bool) -> Result<(), Stop> {
        if bytes as u64 <= self.accessible(address, writing) {
            return Ok(());
        }
        Err(Stop::Fault(Fault::Crash(format!("a callee was given the bad address {address:#x}"))))
    }

    pub(super) fn read(&mut self, address: u64, bytes: usize) -> Result<Vec<u8>, Stop> {
        self.check(address, bytes, false)?;
        Ok(if bytes == 0 { Vec::new() } else { self.process.read(&[(address, bytes)])?.remove(0) })
    }

    pub(super) fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Stop> {
        self.check(address, bytes.len(), true)?;
        self.process.write(address, bytes);
        Ok(())
    }
}
