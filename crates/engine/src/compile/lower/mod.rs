//! From what a statement says to A2UI values, guided by the shapes in the catalog.
//!
//! Lowering changes nothing outside itself. A part that fails is reported and left out, and takes with
//! it only what cannot stand without it.

mod arguments;
mod call;
mod children;
mod command;
mod component;
mod extras;
mod value;

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

pub(crate) use self::call::interpolated;
pub(crate) use self::component::role_component;
pub(super) use self::component::{declared, names_component};
pub(super) use self::extras::long_id;
use super::budget::Expansion;
use super::scope::Scope;
use crate::catalog::Resolver;
use crate::diagnostic::{Code, Diagnostic, Severity, excerpt, near_miss};
use crate::format::{Expr, Integrity, Kind, Note, Statement, over_expansion};
use crate::{Component, Name, limits};

/// Parts that are only looked at or copied, such as a variable's skipped arguments, make nothing and still take
/// time. They count towards the limit on expansion at this fraction of their size.
const HANDLING_DISCOUNT: usize = 16;

/// What may be repeated of a component's own text, such as its id in a child's, without being counted.
const FREE_BYTES: usize = 256;

/// What anything stands for past that limit.
static NOTHING: Expr = Expr { at: Expr::NOWHERE, open: false, kind: Kind::Broken };

/// What is known about the text after the statement.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// The statement itself is still being written.
    Draft,
    /// A name that is not defined may be yet.
    Streaming,
    /// The block has ended.
    LastCall,
}

#[derive(Debug, Default)]
pub(super) struct Outcome {
    /// With their offsets. The statement's own comes first, and each parent before its children.
    pub components: SmallVec<[(usize, Arc<Component>); 2]>,
    pub notes: Vec<Note>,
    /// The names that were looked up as values.
    pub used: Vec<Name>,
    /// The numbers in its `_inline_N` ids, which it keeps when it is compiled again.
    pub inline_numbers: Vec<usize>,
    pub has_children: bool,
    /// Some part is held back until a name is defined.
    pub waiting: bool,
    /// Some part is shown, and is read another way if a name is never defined.
    pub undecided: bool,
    /// The statement, or a variable in it, is damaged or unfinished.
    pub doubtful: bool,
}

impl Outcome {
    /// Whether the statement must be compiled again when its block ends.
    pub fn is_due(&self) -> bool {
        self.waiting || self.undecided
    }
}

/// The part is left out. Why has been noted, unless it is only waiting or unfinished.
#[derive(Debug, Clone, Copy)]
pub(super) struct Failed;

type Lowered<T> = Result<T, Failed>;

/// Where a value goes, which names a component written there.
#[derive(Debug, Clone, Copy)]
enum Place<'a> {
    Property { parent: &'a Name, name: &'a Name, index: Option<u32> },
    Elsewhere,
}

pub(super) struct Lowering<'a> {
    outcome: &'a mut Outcome,
    scope: &'a Scope,
    resolver: Resolver<'a>,
    mode: Mode,
    span: Range<usize>,
    /// Whether actions may go live.
    whole: bool,
    in_data: bool,
    inline_count: usize,
    /// How many parts have failed, which tells whether an action or a check came through intact.
    failures: usize,
    depth: usize,
    value_depth: usize,
    expansion: &'a mut Expansion,
    aborted: bool,
}

impl<'a> Lowering<'a> {
    pub fn new(
        scope: &'a Scope,
        resolver: Resolver<'a>,
        statement: &Statement,
        mode: Mode,
        expansion: &'a mut Expansion,
        outcome: &'a mut Outcome,
    ) -> Self {
        Self {
            outcome,
            scope,
            resolver,
            mode,
            span: statement.at..statement.at + statement.length + 1,
            whole: statement.integrity == Integrity::Whole,
            in_data: false,
            inline_count: 0,
            failures: 0,
            depth: 0,
            value_depth: 0,
            expansion,
            aborted: false,
        }
    }

    #[cold]
    fn note(&mut self, at: usize, diagnostic: Diagnostic) {
        self.failures += usize::from(diagnostic.severity == Severity::Fault);
        if self.outcome.notes.len() <= limits::DIAGNOSTICS && !self.aborted {
            self.outcome.notes.push((if at == Expr::NOWHERE { self.span.start } else { at }, diagnostic));
        }
    }

    fn repair(&mut self, at: usize, code: Code, message: impl Into<String>, hint: impl Into<String>) {
        self.note(at, Diagnostic::repair(code, message, hint));
    }

    fn fault<T>(&mut self, at: usize, diagnostic: Diagnostic) -> Lowered<T> {
        self.note(at, diagnostic);
        Err(Failed)
    }

    /// Fails for a reason that is reported elsewhere, or may still go away.
    fn skip<T>(&mut self) -> Lowered<T> {
        self.failures += 1;
        Err(Failed)
    }

    /// The one of `known` that `written` is a slip for, noted as a repair.
    fn correct<'n>(
        &mut self,
        at: usize,
        code: Code,
        written: &str,
        known: impl Iterator<Item = &'n str>,
    ) -> Option<&'n str> {
        let meant = near_miss(written, known)?;
        self.repair(at, code, format!("`{written}` is read as `{meant}`"), format!("Write `{meant}`."));
        Some(meant)
    }

    /// What `expr` stands for, through any variables.
    #[inline]
    fn resolve<'e>(&mut self, expr: &'e Expr) -> &'e Expr
    where
        'a: 'e,
    {
        if self.scope.variables.is_empty() { expr } else { self.substitute(expr) }
    }

    fn substitute<'e>(&mut self, mut expr: &'e Expr) -> &'e Expr
    where
        'a: 'e,
    {
        for _ in 0..limits::DEPTH {
            let Kind::Name(name) = &expr.kind else { break };
            let Some(variable) = self.scope.variables.get(name) else { break };
            self.uses(name);
            self.whole &= variable.whole;
            self.charge(variable.bytes / HANDLING_DISCOUNT);
            if self.aborted {
                return &NOTHING;
            }
            expr = &variable.value;
        }
        expr
    }

    /// A copy to rearrange. Each level of a nest of repairs makes one of all that is under it.
    fn copy(&mut self, expr: &Expr) -> Expr {
        if !self.aborted {
            self.charge(expr.bytes() / HANDLING_DISCOUNT);
        }
        if self.aborted { &NOTHING } else { expr }.clone()
    }

    fn uses(&mut self, name: &Name) {
        if self.outcome.used.last() != Some(name) {
            self.outcome.used.push(name.clone());
        }
    }

    /// Holds a part back until `name` is defined.
    fn wait_for<T>(&mut self, name: &Name) -> Lowered<T> {
        self.uses(name);
        self.outcome.waiting = true;
        self.skip()
    }

    /// Whether `expr` is a name that a later statement may give a value.
    fn undefined<'e>(&self, expr: &'e Expr) -> Option<&'e Name> {
        let Kind::Name(name) = &expr.kind else { return None };
        (self.mode != Mode::LastCall && !self.scope.defines(name)).then_some(name)
    }

    /// Lowers one level down, counting its depth and, when it came by substitution, its size.
    #[inline]
    fn descend<T>(&mut self, expr: &Expr, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.depth >= 3 * limits::DEPTH || self.value_depth >= limits::DEPTH {
            self.too_deep(expr.at);
        }
        if !self.span.contains(&expr.at) {
            self.charge(expr.kind.bytes());
        }
        if self.aborted {
            return self.skip();
        }
        (self.depth, self.value_depth) = (self.depth + 1, self.value_depth + 1);
        let lowered = lower(self);
        (self.depth, self.value_depth) = (self.depth - 1, self.value_depth - 1);
        lowered
    }

    #[cold]
    fn too_deep(&mut self, at: usize) {
        let message = format!("this nests over {} deep, or a variable contains itself", limits::DEPTH);
        let hint = "Give inner components names, and flatten the data.";
        self.abort(at, Diagnostic::fault(Code::Limit, message, hint));
    }

    #[inline(never)]
    fn charge(&mut self, bytes: usize) {
        if !self.expansion.spend(bytes) {
            self.abort(self.span.start, over_expansion("Use a template over the data model."));
        }
    }

    fn abort(&mut self, at: usize, diagnostic: Diagnostic) {
        // However many notes there are, the one that says why the statement is lost is among them.
        if !self.aborted {
            self.outcome.notes.truncate(limits::DIAGNOSTICS);
        }
        self.note(at, diagnostic);
        self.aborted = true;
    }

    #[cold]
    fn mismatch<T>(&mut self, expr: &Expr, expected: &str) -> Lowered<T> {
        let found = match &expr.kind {
            _ if expr.open => return self.skip(),
            Kind::Broken => return self.skip(),
            Kind::Null | Kind::Skip => "nothing".into(),
            Kind::Boolean(value) => value.to_string(),
            Kind::Number(number) => number.to_string(),
            Kind::Text(text) => format!("\"{}\"", excerpt(text)),
            Kind::Path(path) => format!("the binding ${}", excerpt(path)),
            Kind::Name(name) => format!("the component `{}`", excerpt(name)),
            Kind::List(_) => "a list".into(),
            Kind::Map(_) => "a map".into(),
            Kind::Call(name, _) => format!("{}(…)", excerpt(name)),
            Kind::Check(..) => "a check".into(),
            Kind::Template(_) => "a string with ${…}".into(),
            Kind::Join(_) => "values joined with +".into(),
        };
        let fault = Diagnostic::fault(
            Code::InvalidValue,
            format!("expected {expected}, found {found}"),
            format!("Write {expected}."),
        );
        self.fault(expr.at, fault)
    }
}

impl Place<'_> {
    fn item(self, index: usize) -> Self {
        match self {
            Self::Property { parent, name, index: None } => {
                Self::Property { parent, name, index: Some(index as u32) }
            }
            _ => Self::Elsewhere,
        }
    }
}
