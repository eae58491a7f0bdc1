//! Messages to statements. Each component is translated from its dialect as a message of its own.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashSet;
use serde_json::{Value, json};

use super::component::{Span, entry};
use super::parse::{Found, Frame, Parser, Piece, field_path, plain};
use crate::diagnostic::{Code, Diagnostic, Severity, excerpt};
use crate::dialect::{self, Reading, Wire};
use crate::format::lexer::Token;
use crate::format::prose::fence_inside;
use crate::format::{
    DELETE_SURFACE, Expr, Input, Integrity, Item, Kind, Opening, Pace, SURFACE, Statement, Step, Target, lift,
};
use crate::protocol::{CreateSurface, Object};
use crate::{Message, Name, limits};

const CREATE: &str = "createSurface";
const UPDATE: &str = "updateComponents";
const UPDATE_DATA: &str = "updateDataModel";
const UPDATE_0_8: &str = "surfaceUpdate";

#[derive(Debug, Clone)]
pub(crate) struct Reader {
    parser: Parser,
    dialect: dialect::Reader,
    tagged: bool,
    cut_off: bool,
    ready: VecDeque<Statement>,
    end: Option<usize>,
    /// The surface that statements go to, and its catalog.
    surface: Option<(Name, Option<Name>)>,
    message: Current,
}

/// The message being read.
#[derive(Debug, Clone, Default)]
struct Current {
    head: Option<Head>,
    /// Parts that came before the head was known. A component has no target yet.
    held: Vec<(Option<Target>, Piece)>,
    /// The ids of its components so far.
    ids: HashSet<Name>,
    /// Whether its content has been taken out of it.
    emptied: bool,
    /// How its body ended.
    integrity: Option<Integrity>,
}

#[derive(Debug, Clone)]
struct Head {
    version: Option<Name>,
    surface_id: Name,
    is_0_8: bool,
}

/// What a value is to its message.
enum Place<'a> {
    Message,
    Envelope,
    Body {
        envelope: &'a Frame,
        body: &'a Frame,
    },
    Component,
    /// A field of a new surface's data model.
    Field,
    Inside,
}

/// How many of the frames are only lists of messages.
fn wrappers(frames: &[Frame]) -> usize {
    frames.iter().take_while(|frame| frame.is_list || frame.key.as_deref() == Some("messages")).count()
}

fn place(frames: &[Frame]) -> Place<'_> {
    match &frames[wrappers(frames)..] {
        [] => Place::Message,
        [_] => Place::Envelope,
        [envelope, body] if !body.is_list => Place::Body { envelope, body },
        [envelope, body, inner] => match (envelope.key.as_deref(), body.key.as_deref(), inner.is_list) {
            (Some(CREATE | UPDATE | UPDATE_0_8), Some("components"), true) => Place::Component,
            (Some(CREATE), Some("dataModel"), false) => Place::Field,
            _ => Place::Inside,
        },
        _ => Place::Inside,
    }
}

/// Where the value of an `updateDataModel` goes, if that has been said.
fn data_target(envelope: &Frame, body: &Frame, key: Option<&str>) -> Option<Target> {
    let path = body.text("path").filter(|_| envelope.key.as_deref() == Some(UPDATE_DATA))?;
    (key == Some("value")).then(|| Target::Data(path.clone()))
}

impl Reader {
    pub fn new(opening: &Opening) -> Self {
        Self {
            parser: Parser::new(opening.at, false),
            dialect: dialect::Reader::default(),
            tagged: opening.tagged,
            cut_off: false,
            ready: VecDeque::new(),
            end: None,
            surface: None,
            message: Current::default(),
        }
    }

    pub fn next(&mut self, input: &mut Input) -> Step {
        loop {
            if let Some(statement) = self.ready.pop_front() {
                return Step::Statement(statement);
            }
            if let Some(resume) = self.end {
                return Step::End { resume, cut_off: self.cut_off };
            }
            match self.parser.next(input) {
                Found::Wait => return Step::Wait,
                Found::Key => self.find_head(input),
                Found::Value(piece) => self.value(piece, input),
                Found::Stop(at, token) => self.stop(at, &token, input),
            }
        }
    }

    pub fn draft(&mut self, input: &Input, pace: &mut Pace) -> Option<Statement> {
        let head = self.message.head.as_ref().filter(|head| !head.is_0_8)?;
        let (frames, outer) = (&self.parser.frames, wrappers(&self.parser.frames));
        let (depth, target) = match (place(frames.get(..outer + 2)?), frames.get(..outer + 3).map(place)) {
            (_, Some(Place::Component)) if self.parser.lexer.open_length() > 0 => (3, None),
            (_, Some(Place::Field)) => (3, Some(field_path(frames[outer + 2].key.as_ref()?)?)),
            (Place::Body { envelope, body }, _) => {
                (2, Some(data_target(envelope, body, body.key.as_deref())?))
            }
            _ => return None,
        };
        let wire = head.version.as_ref()?.parse().ok().filter(|wire| *wire > Wire::V0_8)?;
        let piece = self.parser.draft(outer + depth, pace)?;
        if let Some(target) = target {
            return Some(piece.statement(target));
        }
        let (span, entry) = entry(piece);
        let component = dialect::read_component(wire, false, entry).ok()?;
        Some(span.component(component, input.catalogs, self.catalog()))
    }

    fn catalog(&self) -> Option<&str> {
        self.surface.as_ref()?.1.as_deref()
    }

    fn stop(&mut self, at: usize, token: &Token, input: &mut Input) {
        let resume = match token {
            Token::Fence if self.tagged => {
                input.note(at, fence_inside());
                return self.parser.lexer.skip_line();
            }
            Token::Tag(tag) if !tag.closing => at,
            Token::End => {
                self.cut_off |= self.tagged;
                input.text.len()
            }
            _ => self.parser.lexer.cursor,
        };
        self.finish(resume, input);
    }

    fn finish(&mut self, resume: usize, input: &mut Input) {
        let reading = self.dialect.finish();
        self.state(reading, &Span::new(resume, 0, Integrity::Whole), input);
        self.end = Some(resume);
    }

    /// Content can go out as it comes once its surface and dialect are known.
    fn find_head(&mut self, input: &mut Input) {
        let Place::Body { envelope, body } = place(&self.parser.frames) else { return };
        let (key, version) = (envelope.key.as_deref().unwrap_or_default(), envelope.text("version").cloned());
        let is_0_8 = key == UPDATE_0_8;
        if self.message.head.is_some()
            || !matches!(body.key.as_deref(), Some("components" | "dataModel" | "value"))
            || !(is_0_8 || version.is_some() && [CREATE, UPDATE, UPDATE_DATA].contains(&key))
        {
            return;
        }
        let Some(surface_id) = body.text("surfaceId").map(|id| bounded(id)) else { return };
        let span = Span::new(envelope.at, 0, Integrity::Whole);
        if key == CREATE {
            let so_far = plain(Kind::Map(body.items.clone()).at(0));
            let reading = self.dialect.read(json!({"version": version, CREATE: so_far}));
            if reading.messages.is_empty() {
                return;
            }
            // What is wrong with it is said when it ends.
            self.state(Reading { diagnostics: Vec::new(), ..reading }, &span, input);
        } else if !is_0_8 {
            self.choose(&surface_id, &span);
        }
        self.message.head = Some(Head { version, surface_id, is_0_8 });
    }

    fn value(&mut self, piece: Piece, input: &mut Input) {
        self.cut_off |= piece.integrity == Integrity::Unfinished;
        let target = match place(&self.parser.frames) {
            Place::Message => return self.end_message(piece, input),
            Place::Component if matches!(piece.value.kind, Kind::Map(_)) => None,
            Place::Field if let Some(target) = piece.key.as_deref().and_then(field_path) => Some(target),
            Place::Body { envelope, body }
                if let Some(target) = data_target(envelope, body, piece.key.as_deref()) =>
            {
                Some(target)
            }
            Place::Envelope if piece.key.as_deref() == Some("messages") => {
                return self.message.emptied = true;
            }
            Place::Envelope if matches!(piece.value.kind, Kind::Map(_)) => {
                self.message.integrity = self.message.integrity.or(Some(piece.integrity));
                return self.parser.keep(piece);
            }
            _ => return self.parser.keep(piece),
        };
        self.message.emptied = true;
        self.part(target, piece, input);
    }

    fn part(&mut self, target: Option<Target>, mut piece: Piece, input: &mut Input) {
        let Some(Head { version, surface_id, is_0_8 }) = &self.message.head else {
            return self.message.held.push((target, piece));
        };
        if let Some(target) = target {
            return self.ready.push_back(piece.statement(target));
        }
        if let Kind::Map(items) = &piece.value.kind
            && let Some(second) = items.iter().filter(|item| item.key.as_deref() == Some("id")).nth(1)
        {
            let hint = "Write each component as an object of its own.";
            input.note(second.value.at, Diagnostic::fault(Code::Syntax, "this is a second `id`", hint));
            piece.integrity = if piece.value.open { piece.integrity } else { Integrity::Damaged };
        }
        let (span, entry) = entry(piece);
        if let Some(id) = entry["id"].as_str().filter(|id| !self.message.ids.insert((*id).into())) {
            let message =
                format!("`{}` is the id of an earlier component of this list, and replaces it", excerpt(id));
            let fault =
                Diagnostic::fault(Code::InvalidValue, message, "Give each component an id of its own.");
            input.note(span.at, fault.on_surface(surface_id).on_component(id));
        }
        let wire = version.as_ref().and_then(|version| version.parse().ok());
        if let Some(wire) = wire.filter(|wire| !is_0_8 && *wire > Wire::V0_8) {
            let reading = self.dialect.read_entry(wire, surface_id, entry);
            return self.state(reading, &span, input);
        }
        let body =
            [("surfaceId".into(), surface_id.as_str().into()), ("components".into(), vec![entry].into())];
        let mut message = Object::new();
        message.insert(if *is_0_8 { UPDATE_0_8 } else { UPDATE }.into(), Object::from_iter(body).into());
        message.extend(version.as_ref().map(|version| ("version".into(), version.as_str().into())));
        let mut reading = self.dialect.read(message.into());
        reading.diagnostics.retain(|note| note.component_id.is_some() || note.severity == Severity::Fault);
        self.state(reading, &span, input);
    }

    fn end_message(&mut self, piece: Piece, input: &mut Input) {
        let at = piece.value.at;
        match &piece.value.kind {
            Kind::Map(_) => {}
            Kind::List(_) => return,
            _ if self.parser.frames.is_empty() && !self.tagged => return self.finish(at, input),
            _ => {
                let hint = "Write a list of messages, and keep prose outside the block.";
                input.note(at, Diagnostic::fault(Code::Syntax, "this is not a message", hint));
                if self.parser.frames.is_empty() {
                    self.parser.lexer.skip_line();
                }
                return;
            }
        }
        let integrity = self.message.integrity.unwrap_or(piece.integrity);
        let span = Span::new(at, piece.length, integrity);
        let mut envelope = piece.value;
        envelope.open = false;
        if let Kind::Map(items) = &mut envelope.kind {
            items.iter_mut().for_each(|item| item.value.open &= !matches!(item.value.kind, Kind::Map(_)));
        }
        let envelope = plain(envelope).unwrap_or_default();
        let key = [CREATE, UPDATE, UPDATE_DATA, UPDATE_0_8].into_iter().find(|key| envelope[key].is_object());
        let text = |value: &Value| value.as_str().map(Name::from);
        let (version, id) = (
            text(&envelope["version"]),
            key.and_then(|key| envelope[key]["surfaceId"].as_str()).map(bounded),
        );
        let lacks_id = key.is_some() && id.is_none();
        if key == Some(CREATE) || lacks_id || !self.message.emptied {
            let reading = self.dialect.read(envelope);
            self.state(reading, &span, input);
        }
        if let Some(surface_id) = id.filter(|_| !self.message.held.is_empty()) {
            let is_0_8 = key == Some(UPDATE_0_8);
            if !is_0_8 {
                self.choose(&surface_id, &span);
            }
            self.message.head = Some(Head { version, surface_id, is_0_8 });
            for (target, piece) in std::mem::take(&mut self.message.held) {
                self.part(target, piece, input);
            }
        }
        self.message = Current::default();
    }

    fn choose(&mut self, id: &Name, span: &Span) {
        if self.surface.as_ref().is_none_or(|(current, _)| current != id) {
            self.create(&CreateSurface { surface_id: id.clone(), ..CreateSurface::default() }, span);
        }
    }

    fn create(&mut self, header: &CreateSurface, span: &Span) {
        let options = [
            ("surfaceId", json!(header.surface_id)),
            ("catalogId", json!(header.catalog_id)),
            ("sendDataModel", header.send_data_model.into()),
            ("metadata", json!(header.metadata)),
        ];
        let given = options.iter().filter(|(_, value)| !value.is_null());
        let items = given.map(|(name, value)| Item::named(name, Expr::from_json(value))).collect();
        let whole = Span::new(span.at, span.length, Integrity::Whole);
        self.ready.push_back(whole.statement(Target::Nothing, Kind::Call(SURFACE.into(), items).at(0)));
        self.surface = Some((header.surface_id.clone(), header.catalog_id.clone()));
    }

    /// Queues the statements that say what some messages do.
    fn state(&mut self, reading: Reading, span: &Span, input: &mut Input) {
        // That the reply was cut off is all there is to say of what was being written.
        let said = reading.diagnostics.into_iter().filter(|_| span.integrity != Integrity::Unfinished);
        said.for_each(|note| input.note(span.at, Diagnostic { path: String::new(), ..note }));
        for message in reading.messages {
            let components = match message {
                Message::CreateSurface(create) => {
                    self.create(&create, span);
                    for (key, value) in create.data_model.iter().flatten() {
                        match field_path(key) {
                            Some(target) => {
                                self.ready.push_back(span.statement(target, Expr::from_json(value)))
                            }
                            None => left_out("data under an empty key", span, input),
                        }
                    }
                    create.components
                }
                Message::UpdateComponents(update) => {
                    self.choose(&update.surface_id, span);
                    update.components
                }
                other => {
                    self.command(other, span, input);
                    Vec::new()
                }
            };
            for component in components {
                let statement =
                    span.component(Arc::unwrap_or_clone(component), input.catalogs, self.catalog());
                self.ready.push_back(statement);
            }
        }
    }

    fn command(&mut self, message: Message, span: &Span, input: &mut Input) {
        let (target, value) = match message {
            // Without its path, it would replace all the data.
            Message::UpdateDataModel(_) if span.integrity != Integrity::Whole => {
                return left_out("an incomplete `updateDataModel`", span, input);
            }
            Message::UpdateDataModel(update) => {
                self.choose(&update.surface_id, span);
                (Target::Data(update.path.as_deref().unwrap_or("/").into()), Expr::from_json(&update.value))
            }
            Message::DeleteSurface(delete) => {
                self.surface = None;
                let id = Item::positional(Kind::Text(delete.surface_id).at(0));
                (Target::Nothing, Kind::Call(DELETE_SURFACE.into(), vec![id]).at(0))
            }
            Message::CallRendererFunction(request) => {
                request.surface_id.iter().for_each(|id| self.choose(id, span));
                let mut call =
                    lift::call(&json!(request.call_function), input.catalogs.resolver(self.catalog()));
                if let Kind::Call(_, items) = &mut call.kind {
                    items.push(Item::named("functionCallId", Kind::Text(request.function_call_id).at(0)));
                }
                (Target::Nothing, call)
            }
            other => return left_out(&format!("`{}`", other.key()), span, input),
        };
        self.ready.push_back(span.statement(target, value));
    }
}

/// A surface's id is copied for each component. This is enough of one for the compiler to cut and report it.
fn bounded(id: &str) -> Name {
    id[..id.ceil_char_boundary(limits::SURFACE_ID_BYTES + 1)].into()
}

fn left_out(what: &str, span: &Span, input: &mut Input) {
    let hint = "Create, update or delete a surface, and write each message in full.";
    input.note(span.at, Diagnostic::fault(Code::InvalidMessage, format!("{what} is left out"), hint));
}
