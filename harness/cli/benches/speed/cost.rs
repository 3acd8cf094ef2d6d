//! Runs programs, and measures their time and memory.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::Result;

/// Programs that are compared take turns this often, so that a busy moment harms them alike.
const ROUNDS: usize = 5;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) wall: f64,
    pub(crate) cpu: f64,
    pub(crate) megabytes: f64,
}

pub(crate) struct Job {
    pub(crate) name: String,
    program: PathBuf,
    args: Vec<OsString>,
    folder: PathBuf,
    /// The highest exit code that is no error.
    tolerated: i32,
}

impl Job {
    /// `args` has spaces between its words.
    pub(crate) fn new(name: &str, program: impl Into<PathBuf>, args: &str, folder: &Path) -> Job {
        let args = args.split_whitespace().map(Into::into).collect();
        Job { name: name.into(), program: program.into(), args, folder: folder.into(), tolerated: 0 }
    }

    pub(crate) fn arg(mut self, arg: impl Into<OsString>) -> Job {
        self.args.push(arg.into());
        self
    }

    pub(crate) fn tolerating_failed_tests(self) -> Job {
        Job { tolerated: 1, ..self }
    }

    /// Its cost, and all that it printed.
    pub(crate) fn run(&self) -> Result<(Cost, String)> {
        let path = self.folder.join("printed.txt");
        let (log, mut command) = (File::create(&path)?, Command::new(&self.program));
        command.args(&self.args).current_dir(&self.folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        command.env("XDG_CACHE_HOME", &self.folder);
        let start = Instant::now();
        let usage = command.spawn().map_err(|error| format!("{}: {error}", self.program.display()))?.wait4()?;
        let wall = start.elapsed().as_secs_f64();
        let printed = String::from_utf8_lossy(&std::fs::read(path)?).into_owned();
        if usage.status.code().is_none_or(|code| code > self.tolerated) {
            return Err(format!("{}: {}\n{printed}", self.name, usage.status).into());
        }
        let cpu = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
        Ok((Cost { wall, cpu, megabytes: usage.rusage.maxrss as f64 / 1e6 }, printed))
    }
}

/// Each job's median costs.
pub(crate) fn race(jobs: &[Job]) -> Result<Vec<Cost>> {
    let round = |_| jobs.iter().map(|job| Ok(job.run()?.0)).collect();
    let rounds: Vec<Vec<Cost>> = (0..ROUNDS).map(round).collect::<Result<_>>()?;
    let median = |job: usize, figure: fn(Cost) -> f64| {
        let mut figures: Vec<_> = rounds.iter().map(|costs| figure(costs[job])).collect();
        figures.sort_by(f64::total_cmp);
        figures[ROUNDS / 2]
    };
    let medians = |job| Cost {
        wall: median(job, |cost| cost.wall),
        cpu: median(job, |cost| cost.cpu),
        megabytes: median(job, |cost| cost.megabytes),
    };
    Ok((0..jobs.len()).map(medians).collect())
}

/// Prints a table of the jobs' costs, also as multiples of the first one's.
pub(crate) fn compare(title: &str, jobs: &[Job]) -> Result<()> {
    println!("\n{title:40}{:>20}{:>20}{:>20}", "wall", "CPU", "peak memory");
    let costs = race(jobs)?;
    for (job, &Cost { wall, cpu, megabytes }) in jobs.iter().zip(&costs) {
        let ratios = [wall / costs[0].wall, cpu / costs[0].cpu, megabytes / costs[0].megabytes];
        println!(
            "  {:38}{wall:9.3} s {:7.2}x{cpu:9.3} s {:7.2}x{megabytes:8.0} MB {:7.2}x",
            job.name, ratios[0], ratios[1], ratios[2]
        );
    }
    Ok(())
}
