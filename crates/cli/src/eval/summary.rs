//! One format's figures, and the table of them.

use serde::Serialize;
use weft_ui::Format;

use super::score::Grade;
use super::{Plan, Trial};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    format: Format,
    pub replies: usize,
    failed_requests: usize,
    valid: usize,
    /// Valid, or whole after repairs.
    usable: usize,
    blank: usize,
    prompt_tokens: usize,
    mean_output_tokens: Option<f64>,
    median_tokens_to_paint: Option<f64>,
    median_seconds_to_paint: Option<f64>,
    median_seconds_to_end: Option<f64>,
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    Some(values[values.len().checked_sub(1)? / 2].midpoint(values[values.len() / 2]))
}

impl Summary {
    /// `None` for a format that was not tried.
    pub fn of(plan: &Plan, format: Format, trials: &[Trial]) -> Option<Self> {
        let trials = trials.iter().filter(|trial| trial.format == format);
        trials.clone().next()?;
        let scores = trials.clone().filter_map(|trial| trial.score.as_ref().ok());
        let graded = |grade| scores.clone().filter(|score| score.grade == grade).count();
        let (replies, tokens) =
            (scores.clone().count(), scores.clone().map(|score| score.tokens).sum::<usize>());
        Some(Self {
            format,
            replies,
            failed_requests: trials.clone().count() - replies,
            valid: graded(Grade::Valid),
            usable: graded(Grade::Valid) + graded(Grade::Repaired),
            blank: graded(Grade::Blank),
            prompt_tokens: plan.tokens(&plan.prompt(format)),
            mean_output_tokens: (replies > 0).then(|| tokens as f64 / replies as f64),
            median_tokens_to_paint: median(
                scores.clone().filter_map(|score| Some(score.tokens_to_paint? as f64)),
            ),
            median_seconds_to_paint: median(
                trials.clone().filter_map(|trial| Some(trial.first_paint?.as_secs_f64())),
            ),
            median_seconds_to_end: median(trials.filter_map(|trial| Some(trial.end?.as_secs_f64()))),
        })
    }

    /// Each column's heading, and this format's figure if it has one.
    fn cells(&self) -> [(&'static str, Option<String>); 11] {
        let share = |count: usize| {
            (self.replies > 0).then(|| format!("{:.1}%", 100.0 * count as f64 / self.replies as f64))
        };
        let whole = |figure: Option<f64>| figure.map(|figure| format!("{figure:.0}"));
        let seconds = |figure: Option<f64>| figure.map(|figure| format!("{figure:.2} s"));
        [
            ("Format", Some(self.format.to_string())),
            ("Replies", Some(self.replies.to_string())),
            ("Failed", (self.failed_requests > 0).then(|| self.failed_requests.to_string())),
            ("Valid", share(self.valid)),
            ("Usable", share(self.usable)),
            ("Blank", share(self.blank)),
            ("Prompt tok", Some(self.prompt_tokens.to_string())),
            ("Output tok", whole(self.mean_output_tokens)),
            ("Paint tok", whole(self.median_tokens_to_paint)),
            ("First paint", seconds(self.median_seconds_to_paint)),
            ("End", seconds(self.median_seconds_to_end)),
        ]
    }
}

/// The headings, then a row for each format. A column without any figure is left out.
pub fn rows(summaries: &[Summary]) -> Vec<Vec<String>> {
    let cells: Vec<_> = summaries.iter().map(Summary::cells).collect();
    let mut rows = vec![Vec::new(); cells.len() + 1];
    for (column, (heading, _)) in cells.first().into_iter().flatten().enumerate() {
        if cells.iter().any(|row| row[column].1.is_some()) {
            let figures = cells.iter().map(|row| row[column].1.as_deref().unwrap_or("-"));
            rows.iter_mut()
                .zip([*heading].into_iter().chain(figures))
                .for_each(|(row, cell)| row.push(cell.to_owned()));
        }
    }
    rows
}

pub fn table(summaries: &[Summary]) -> String {
    let rows = rows(summaries);
    let cell = |(column, text): (usize, &String)| {
        let width = rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        if column == 0 { format!("{text:<width$}") } else { format!("  {text:>width$}") }
    };
    rows.iter().map(|row| row.iter().enumerate().map(cell).collect::<String>() + "\n").collect()
}
