//! Runs outside programs joined by pipes. One `poll` loop feeds them, drains them and watches the clock.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Access, access};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::config::Environment;
use crate::limits::{Limits, TICK};
use crate::shell::Stop;
use crate::{Output, files};

/// Where an output stream goes.
#[derive(Clone)]
pub(crate) enum Sink {
    /// To the next command, or the log after the last.
    Out,
    /// To the log.
    Err,
    File(Arc<File>),
}

pub(crate) struct Process {
    pub(crate) command: Command,
    pub(crate) stdin: Option<File>,
    pub(crate) stdout: Sink,
    pub(crate) stderr: Sink,
}

pub(crate) fn which(program: &str, cwd: &Path, environment: &Environment) -> Option<PathBuf> {
    let runs = |path: &PathBuf| access(path, Access::EXEC_OK).is_ok() && path.is_file();
    if program.contains('/') {
        return Some(cwd.join(program)).filter(runs);
    }
    let folders = std::env::split_paths(environment.get(std::ffi::OsStr::new("PATH"))?);
    folders.map(|folder| cwd.join(folder).join(program)).find(runs)
}

/// One output per process; only the last has `stdout`. A signal shows as a negative exit code.
pub(crate) fn run(processes: Vec<Process>, input: &[u8], limits: &Limits) -> Result<Vec<Output>, Stop> {
    // In a group of its own, a program is out of reach of the terminal's Ctrl-C: only watched ones get that.
    let mut children =
        Children { running: Vec::new(), grouped: limits.deadline.is_some() || limits.cancelled.is_some() };
    let (feed, mut streams) = children.spawn(processes, !input.is_empty()).map_err(Stop::from_io)?;
    exchange(feed, input, &mut streams, limits)?;
    let codes = children.wait(limits)?;
    let mut stdout = streams.pop().map(|stream| stream.data);
    let outputs = streams.into_iter().zip(codes).rev().map(|(stderr, exit_code)| Output {
        stdout: stdout.take().unwrap_or_default(),
        stderr: stderr.data,
        exit_code,
    });
    Ok(outputs.collect::<Vec<_>>().into_iter().rev().collect())
}

struct Stream {
    pipe: Option<PipeReader>,
    data: Vec<u8>,
}

/// Whatever still runs is killed on drop, with all that it started.
struct Children {
    running: Vec<Child>,
    grouped: bool,
}

impl Children {
    /// Returns the pipe to the first process, and each one's error stream followed by the last one's output.
    fn spawn(&mut self, processes: Vec<Process>, has_input: bool) -> io::Result<(Option<PipeWriter>, Vec<Stream>)> {
        let (mut upstream, feed) = has_input.then(io::pipe).transpose()?.unzip();
        let mut streams = Vec::new();
        for Process { mut command, stdin, stdout, stderr } in processes {
            let ((out_reader, out), (err_reader, err)) = (io::pipe()?, io::pipe()?);
            let connect = |sink| match sink {
                Sink::Out => out.try_clone().map(Stdio::from),
                Sink::Err => err.try_clone().map(Stdio::from),
                Sink::File(file) => file.try_clone().map(Stdio::from),
            };
            let piped = upstream.replace(out_reader).map(Stdio::from);
            command.stdin(stdin.map(Stdio::from).or(piped).unwrap_or_else(Stdio::null));
            command.stdout(connect(stdout)?).stderr(connect(stderr)?);
            if self.grouped {
                command.process_group(0);
            }
            let child = command.spawn();
            self.running.push(child.map_err(|error| {
                io::Error::other(format!("cannot start {}: {error}", command.get_program().display()))
            })?);
            streams.push(Stream { pipe: Some(err_reader), data: Vec::new() });
        }
        streams.push(Stream { pipe: upstream, data: Vec::new() });
        feed.as_ref().map(|pipe| rustix::io::ioctl_fionbio(pipe, true)).transpose()?;
        Ok((feed, streams))
    }

    /// The pipes have closed, so the programs are nearly always about to exit.
    fn wait(&mut self, limits: &Limits) -> Result<Vec<i32>, Stop> {
        let (mut codes, mut pause) = (Vec::new(), Duration::from_micros(20));
        while let Some(child) = self.running.get_mut(codes.len()) {
            if let Some(status) = child.try_wait().map_err(Stop::from_io)? {
                codes.push(status.code().unwrap_or_else(|| -status.signal().unwrap_or(1)));
                continue;
            }
            limits.check()?;
            std::thread::sleep(pause);
            pause = TICK.min(pause * 2);
        }
        self.running.clear();
        Ok(codes)
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        // These fail only for what has already ended.
        for child in &mut self.running {
            if self.grouped {
                let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
            }
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// Writes `input` and reads the streams until all are closed.
fn exchange(
    mut feed: Option<PipeWriter>,
    mut input: &[u8],
    streams: &mut [Stream],
    limits: &Limits,
) -> Result<(), Stop> {
    let tick = Timespec { tv_sec: 0, tv_nsec: TICK.subsec_nanos().into() };
    let mut buffer = [0; 1 << 16];
    loop {
        limits.check()?;
        let readers = streams.iter().flat_map(|stream| &stream.pipe).map(|pipe| PollFd::new(pipe, PollFlags::IN));
        let mut watched: Vec<_> = readers.chain(feed.iter().map(|pipe| PollFd::new(pipe, PollFlags::OUT))).collect();
        match poll(&mut watched, Some(&tick)) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(Stop::from_io(error.into())),
        }
        let ready: Vec<_> = watched.iter().map(|fd| !fd.revents().is_empty()).collect();
        let open = streams.iter_mut().filter(|stream| stream.pipe.is_some());
        for (stream, _) in open.zip(ready).filter(|(_, ready)| *ready) {
            match stream.pipe.as_mut().map(|pipe| pipe.read(&mut buffer)).transpose().map_err(Stop::from_io)? {
                Some(length @ 1..) => {
                    files::check_size(stream.data.len() + length).map_err(Stop::from_output)?;
                    stream.data.extend(&buffer[..length]);
                }
                _ => stream.pipe = None,
            }
        }
        match feed.as_mut().map(|pipe| pipe.write(input)) {
            Some(Ok(length)) if length < input.len() => input = &input[length..],
            Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => {}
            // All is written, or the program does not want the rest.
            _ => feed = None,
        }
        if feed.is_none() && streams.iter().all(|stream| stream.pipe.is_none()) {
            return Ok(());
        }
    }
}
