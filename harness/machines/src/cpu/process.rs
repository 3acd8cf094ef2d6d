//! The linked program as a child process that takes the driver's commands.
//!
//! Commands and their data are appended to a file, which is the child's standard input: unlike a pipe, a file never
//! gives a short read. Each batch ends with a command that waits for a byte on a pipe. Replies come on standard output.

use std::fs::File;
use std::io::{self, BufReader, PipeWriter, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdout, Command, Stdio};

use super::arch::Arch;
use super::link::{Executable, file_error, find};
use crate::Skip;

/// No core files; ten minutes of CPU time; 32 GiB of address space, most of which an emulator only reserves.
const LIMITS: &str = "ulimit -c 0; ulimit -t 600; ulimit -v 33554432; exec \"$@\"";
/// The CPU time of one trial. The interpreter's step limit allows far less work than this.
const SECONDS_PER_TRIAL: u64 = 1;

const SCRIPT: u64 = 0;
const REPLIES: u64 = 1;
const GO_AHEAD: u64 = 2;
const ITIMER_PROF: u64 = 2;
const READ_AND_WRITE: u64 = 3;
const PRIVATE_FIXED_ANONYMOUS: u64 = 0x32;

/// The signal that ended the child, if one did.
pub(super) struct Died(pub(super) Option<i32>);

pub(super) struct Process<'a> {
    arch: &'a Arch,
    child: Child,
    script: File,
    go_ahead: PipeWriter,
    replies: BufReader<ChildStdout>,
    batch: Vec<u8>,
    syscall: u64,
    resume: u64,
    context: u64,
}

impl<'a> Process<'a> {
    pub(super) fn start(arch: &'a Arch, executable: &Executable) -> Result<Self, Skip> {
        let folder = executable.folder.path();
        let script = tempfile::NamedTempFile::new_in(folder).map_err(file_error)?;
        let (waits, go_ahead) = io::pipe().map_err(file_error)?;
        let mut command = Command::new("sh");
        command.args(["-c", LIMITS, "sh"]).current_dir(folder);
        if let Some(emulator) = arch.emulator {
            command.arg(find(emulator)?).args(emulator.flags);
        }
        command.arg("./program").stdin(script.reopen().map_err(file_error)?).stdout(Stdio::piped()).stderr(waits);

        let [syscall, resume, context] =
            ["__litdiff_syscall", "__litdiff_resume", "__litdiff_context"].map(|name| executable.label(name));
        let mut script = script.into_file();
        script
            .write_all(&words(arch, &[arch.syscalls.read, GO_AHEAD, context, 1, 0, 0, 0, syscall]))
            .map_err(file_error)?;
        let mut child = command.spawn().map_err(|error| Skip(format!("cannot start the program: {error}")))?;
        let replies = BufReader::new(child.stdout.take().ok_or_else(|| Skip::new("cannot read from the program"))?);
        Ok(Process { arch, child, script, go_ahead, replies, batch: Vec::new(), syscall, resume, context })
    }

    fn command(&mut self, number: u64, args: &[u64], handler: u64) {
        let mut command = [number, 0, 0, 0, 0, 0, 0, handler];
        command[1..=args.len()].copy_from_slice(args);
        self.batch.extend(words(self.arch, &command));
    }

    /// A system call that takes a pointer to `data`. It borrows the context for that.
    fn call_with(&mut self, number: u64, before: &[u64], data: &[u64]) {
        self.write(self.context, &words(self.arch, data));
        self.command(number, &[before, &[self.context]].concat(), self.syscall);
    }

    pub(super) fn map(&mut self, address: u64, bytes: u64) {
        let args = [address, bytes, READ_AND_WRITE, PRIVATE_FIXED_ANONYMOUS, u64::MAX, 0];
        match self.arch.syscalls.mmap_is_indirect {
            true => self.call_with(self.arch.syscalls.mmap, &[], &args),
            false => self.command(self.arch.syscalls.mmap, &args, self.syscall),
        }
    }

    pub(super) fn unmap(&mut self, address: u64, bytes: u64) {
        self.command(self.arch.syscalls.munmap, &[address, bytes], self.syscall);
    }

    pub(super) fn restart_timer(&mut self) {
        self.call_with(self.arch.syscalls.setitimer, &[ITIMER_PROF], &[0, 0, SECONDS_PER_TRIAL, 0]);
    }

    /// The memory must be writable, or the child takes the data for commands.
    pub(super) fn write(&mut self, address: u64, bytes: &[u8]) {
        self.command(self.arch.syscalls.read, &[SCRIPT, address, bytes.len() as u64], self.syscall);
        self.batch.extend(bytes);
    }

    /// Runs the code until it enters the driver again. Gives the new context, and then the `watched` memory.
    pub(super) fn resume(&mut self, context: &[u8], watched: &[(u64, usize)]) -> Result<(Vec<u8>, Vec<Vec<u8>>), Died> {
        self.write(self.context, context);
        self.command(0, &[], self.resume);
        let mut replies = self.read(&[&[(self.context, context.len())], watched].concat())?;
        Ok((replies.remove(0), replies))
    }

    /// Sends all commands so far, and gives these ranges of memory, which must be mapped.
    pub(super) fn read(&mut self, ranges: &[(u64, usize)]) -> Result<Vec<Vec<u8>>, Died> {
        for &(address, bytes) in ranges {
            self.command(self.arch.syscalls.write, &[REPLIES, address, bytes as u64], self.syscall);
        }
        self.command(self.arch.syscalls.read, &[GO_AHEAD, self.context, 1], self.syscall);
        self.exchange(ranges).map_err(|_| {
            _ = self.child.kill();
            Died(self.child.wait().ok().and_then(|status| status.signal()))
        })
    }

    fn exchange(&mut self, ranges: &[(u64, usize)]) -> io::Result<Vec<Vec<u8>>> {
        self.script.write_all(&std::mem::take(&mut self.batch))?;
        self.go_ahead.write_all(&[0])?;
        let reply = |&(_, bytes): &(u64, usize)| {
            let mut reply = vec![0; bytes];
            self.replies.read_exact(&mut reply).map(|()| reply)
        };
        ranges.iter().map(reply).collect()
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn words(arch: &Arch, values: &[u64]) -> Vec<u8> {
    let mut bytes = vec![0; values.len() * arch.word];
    values.iter().enumerate().for_each(|(index, &value)| arch.set_word(&mut bytes, index * arch.word, value));
    bytes
}
