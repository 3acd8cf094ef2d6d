//! Takes one function through the phases.

use std::fmt::{Display, Write};
use std::time::{Duration, Instant};

use litdiff_ir as ir;

use crate::build::build;
use crate::combine::{Combiner, combine};
use crate::dag::Dag;
use crate::lanes::{Plan, divergence, linearize};
use crate::legalize::{Stage, legalize, needs_type_stage};
use crate::ordinary::is_ordinary;
use crate::print::Printer;
use crate::{
    Backend, Effort, Error, Options, Source, Target, Unsupported, attributes, mir, regalloc, schedule, select,
};

struct Compilation<'a> {
    source: Source<'a>,
    options: Options<'a>,
    dumps: String,
    times: Vec<(&'static str, Duration)>,
    /// When the current phase began, if phases are timed.
    start: Option<Instant>,
}

pub(crate) struct Compiled {
    pub(crate) assembly: Result<String, Error>,
    pub(crate) dumps: String,
    pub(crate) times: Vec<(&'static str, Duration)>,
}

pub(crate) fn compile_function(source: Source<'_>, backend: &dyn Backend, options: Options<'_>) -> Compiled {
    let (dumps, times, start) = (String::new(), Vec::new(), options.time_passes.then(Instant::now));
    let mut compilation = Compilation { source, options, dumps, times, start };
    let assembly = compilation.run(backend);
    compilation.stop_clock("print");
    Compiled { assembly, dumps: compilation.dumps, times: compilation.times }
}

impl Compilation<'_> {
    fn run(&mut self, backend: &dyn Backend) -> Result<String, Error> {
        self.check_deadline()?;
        attributes::check(self.source).map_err(|refusal| self.refused(refusal))?;
        let target = &*backend.target(self.source).map_err(|refusal| self.refused(refusal))?;
        let mut dag = self.legal_dag(target)?;

        let (mut plan, mut in_vector) = (None, Vec::new());
        if target.lane_masks().is_some() {
            dag = self.dag_after("prepare lanes", target, divergence::prepare(dag, target))?;
            let divergence = divergence::analyze(&dag, target, |_| false);
            (plan, in_vector) = (Some(divergence.plan).filter(Plan::diverges), divergence.in_vector);
        }
        let on_select = self.options.on_select;
        let mut function =
            select::select(&dag, target, in_vector, on_select).map_err(|refusal| self.refused(refusal))?;
        drop(dag);
        target.before_allocation(&mut function);
        self.end_phase("select", &function)?;
        if !target.scheduling_budgets().is_empty() {
            schedule::schedule(&mut function, target);
            self.end_phase("schedule", &function)?;
        }
        if let (Some(plan), Some(masks)) = (plan, target.lane_masks()) {
            linearize(&mut function, &plan, masks);
            self.end_phase("linearize", &function)?;
        }
        attributes::apply_to_frame(self.source, &mut function);
        let reserved = target.reserved(&function);
        if target.keeps_virtual_registers() {
            regalloc::leave_ssa(&mut function);
        } else {
            regalloc::allocate(&mut function, reserved, self.verifies())
                .map_err(|fault| self.faulty("allocate", fault))?;
        }
        self.end_phase("allocate", &function)?;
        mir::layout::lay_out(&mut function, target);
        target.after_allocation(&mut function).map_err(|refusal| self.refused(refusal))?;
        if !target.keeps_virtual_registers() {
            mir::layout::copy_short_returns(&mut function, target);
        }
        self.end_phase("finish", &function)?;
        let mut out = String::with_capacity(512 + 32 * function.inst_count());
        target.print_function(&mut Printer::new(
            &mut out,
            self.source,
            &function,
            backend.syntax(),
            self.options.terse,
        ));
        Ok(out)
    }

    fn legal_dag(&mut self, target: &dyn Target) -> Result<Dag, Error> {
        let takes_one_walk = match self.options.effort {
            // A GPU has no registers for the narrow types, and lowers even loads and stores.
            _ if target.convention().is_none() => false,
            Effort::Least => true,
            Effort::Usual => is_ordinary(self.source, target),
            Effort::Most => false,
        };
        let combiner = takes_one_walk.then(Combiner::for_building);
        let dag = build(self.source, target, combiner.as_ref());
        let dag = dag.map_err(|(position, refusal)| self.refused_at(position, refusal))?;
        let mut dag = self.dag_after("build", target, Ok(dag))?;
        if combiner.is_some() {
            return Ok(dag);
        }
        dag = self.dag_after("combine", target, combine(&dag, target, None))?;
        let stages = [("legalize types", Stage::Types), ("legalize operations", Stage::Operations)];
        for (name, stage) in stages.into_iter().skip(usize::from(!needs_type_stage(&dag, target))) {
            dag = self.dag_after(name, target, legalize(&dag, target, stage))?;
            dag = self.dag_after("combine", target, combine(&dag, target, Some(stage)))?;
        }
        Ok(dag)
    }

    fn verifies(&self) -> bool {
        self.options.verify || cfg!(debug_assertions)
    }

    fn dag_after(
        &mut self,
        phase: &'static str,
        target: &dyn Target,
        dag: Result<Dag, Unsupported>,
    ) -> Result<Dag, Error> {
        let dag = dag.map_err(|refusal| self.refused(refusal))?;
        self.end_phase(phase, dag.display(target.target_ops()))?;
        if self.verifies() {
            dag.verify(target.target_ops()).map_err(|fault| self.faulty(phase, fault))?;
        }
        Ok(dag)
    }

    fn stop_clock(&mut self, phase: &'static str) {
        if let Some(start) = &mut self.start {
            self.times.push((phase, std::mem::replace(start, Instant::now()).elapsed()));
        }
    }

    fn end_phase(&mut self, phase: &'static str, function: impl Display) -> Result<(), Error> {
        self.stop_clock(phase);
        if self.options.print_after_all {
            _ = writeln!(self.dumps, "*** @{} after {phase} ***\n{function}", self.source.name);
        }
        self.check_deadline()
    }

    fn check_deadline(&self) -> Result<(), Error> {
        let is_late = self.options.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late { Err(Error::Timeout { position: self.source.global.position }) } else { Ok(()) }
    }

    fn refused(&self, refusal: Unsupported) -> Error {
        self.refused_at(self.source.global.position, refusal)
    }

    fn refused_at(&self, position: ir::Position, Unsupported(what): Unsupported) -> Error {
        Error::Unsupported { symbol: self.source.name.into(), position, what }
    }

    fn faulty(&self, phase: &'static str, fault: String) -> Error {
        Error::Internal { symbol: self.source.name.into(), position: self.source.global.position, phase, fault }
    }
}
