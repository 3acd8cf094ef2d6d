//! The processor and the version of PTX.

use litdiff_codegen::RequestError;

#[derive(Clone, Copy)]
pub(crate) struct Processor {
    pub(crate) sm: u32,
    /// Ten times the version.
    pub(crate) ptx: u32,
    /// `a` for the features of this very processor.
    pub(crate) suffix: &'static str,
}

/// Each with the first version of PTX that has it.
#[rustfmt::skip]
const PROCESSORS: [(u32, u32); 20] = [
    (20, 32), (21, 32), (30, 32), (32, 40), (35, 32), (37, 41), (50, 40), (52, 41), (53, 42), (60, 50),
    (61, 50), (62, 50), (70, 60), (72, 61), (75, 63), (80, 70), (86, 71), (87, 74), (89, 78), (90, 78),
];

impl Processor {
    pub(crate) fn new(name: &str, features: &str) -> Result<Processor, RequestError> {
        let mut processor = match name {
            "" => Processor { sm: 30, ptx: 32, suffix: "" },
            "sm_90a" => Processor { sm: 90, ptx: 80, suffix: "a" },
            _ => {
                let known = PROCESSORS.into_iter().find(|(sm, _)| name == format!("sm_{sm}"));
                let (sm, ptx) = known.ok_or_else(|| RequestError::Processor(name.into()))?;
                Processor { sm, ptx, suffix: "" }
            }
        };
        litdiff_codegen::apply_features(features, |name, is_on| {
            processor.ptx = processor.ptx.max(name.strip_prefix("ptx").filter(|_| is_on)?.parse().ok()?);
            Some(())
        })?;
        Ok(processor)
    }

    pub(crate) fn has_funnel_shifts(self) -> bool {
        self.sm >= 32
    }

    pub(crate) fn has_half_arithmetic(self) -> bool {
        self.sm >= 53
    }

    /// Atomic operations and fences name their ordering and their scope.
    pub(crate) fn has_scopes(self) -> bool {
        self.sm >= 70
    }

    pub(crate) fn has_noreturn(self) -> bool {
        self.sm >= 30 && self.ptx >= 64
    }
}
