//! Values as a report shows them.

use super::Lane;
use super::format::Format;
use crate::contract::{Kind, LeafType};

pub(crate) fn show(leaves: &[LeafType], lanes: &[Lane]) -> String {
    let mut lanes = lanes.iter();
    let mut leaf = |ty: &LeafType| {
        let scalar = match ty.kind {
            Kind::Int => format!("i{}", ty.lane_bits),
            Kind::Float(float) => float.to_string(),
            Kind::Pointer(_) => "ptr".into(),
        };
        let shown: Vec<_> = lanes.by_ref().take(ty.lanes as usize).map(|lane| show_lane(ty.kind, lane)).collect();
        let shown = shown.join(", ");
        if ty.vector { format!("<{} x {scalar}> <{shown}>", ty.lanes) } else { format!("{scalar} {shown}") }
    };
    match leaves {
        [only] => leaf(only),
        _ => format!("{{ {} }}", leaves.iter().map(leaf).collect::<Vec<_>>().join(", ")),
    }
}

fn show_lane(kind: Kind, lane: &Lane) -> String {
    let (format, bits) = (if let Kind::Float(ty) = kind { Format::new(ty) } else { None }, lane.ones().low());
    match (format, lane.known()) {
        (Some(format), None) if format.is_nan(bits) => "any NaN".into(),
        (Some(format), Some(_)) if format.width() <= 32 => format!("{lane} ({:?})", format.to_f64(bits) as f32),
        (Some(format), Some(_)) => format!("{lane} ({:?})", format.to_f64(bits)),
        _ => lane.to_string(),
    }
}
