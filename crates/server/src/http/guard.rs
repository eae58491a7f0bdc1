//! Who is asking, from which page, and under which name.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use axum::extract::{FromRequestParts, Path, Query, Request, State};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;

use crate::{Access, Conversation, Error, Info, Result, Server};

impl Server {
    pub(super) fn allows_origin(&self, origin: &HeaderValue) -> bool {
        let allowed = |allowed: &String| {
            allowed.trim_end_matches('/').as_bytes().eq_ignore_ascii_case(origin.as_bytes())
        };
        self.0.options.origins.iter().any(allowed)
    }
}

fn host(request: &Request) -> &str {
    let named = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    named.or(request.uri().authority().map(Authority::as_str)).unwrap_or_default()
}

/// A page can point a name of its own at this machine, but cannot do so with an address or `localhost`.
pub(super) async fn check_host(
    State(server): State<Server>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let authority = host(&request).parse::<Authority>().ok();
    let name = authority.as_ref().map(Authority::host).unwrap_or_default();
    let mut names = server.0.options.hosts.iter().map(String::as_str).chain(["localhost"]);
    if name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || names.any(|it| it.eq_ignore_ascii_case(name))
    {
        return Ok(next.run(request).await);
    }
    Err(Error::Forbidden(format!("this server does not answer to the host `{name}`; see --allow-host")))
}

pub(super) async fn check_origin(
    State(server): State<Server>,
    request: Request,
    next: Next,
) -> Result<Response> {
    if let Some(origin) = request.headers().get(header::ORIGIN) {
        let authority = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
        if !authority.is_some_and(|(_, it)| it.eq_ignore_ascii_case(host(&request)))
            && !server.allows_origin(origin)
        {
            return Err(Error::Forbidden(
                "this server does not take requests from that origin; see --allow-origin".into(),
            ));
        }
    }
    Ok(next.run(request).await)
}

/// A request's sender, whose bearer token is valid.
pub struct Caller {
    /// What the token opens.
    pub access: Access,
    /// How much longer the token is valid.
    left: Duration,
    server: Server,
}

impl Caller {
    /// The conversation `id`.
    ///
    /// # Errors
    /// When the token does not open it, or there is none.
    pub async fn open(&self, id: &str) -> Result<Conversation> {
        self.access.require(id)?;
        self.server.conversations().open(id).await
    }

    /// The conversation `id`, which the server's token makes if there is none.
    ///
    /// # Errors
    /// As [`Caller::open`] and [`crate::Conversations::open_or_create`].
    pub async fn open_or_create(&self, id: &str, app: Option<&str>) -> Result<Conversation> {
        match self.access {
            Access::Server => self.server.conversations().open_or_create(id, app).await,
            Access::Conversation(_) => self.open(id).await,
        }
    }

    /// What the store knows of the conversation `only`, or of every one that the token opens.
    pub(crate) async fn list(&self, only: Option<&str>) -> Result<Vec<Info>> {
        const PAGE: u32 = 1_000;
        let own = if let Access::Conversation(id) = &self.access { Some(id.as_str()) } else { None };
        if let Some(id) = only.or(own) {
            return match async { self.open(id).await?.info().await }.await {
                Err(Error::NotFound(_)) => Ok(Vec::new()),
                info => Ok(vec![info?]),
            };
        }
        // One that is updated meanwhile moves the others down, and so some come twice.
        let mut all = HashMap::new();
        for offset in (0..).step_by(PAGE as usize) {
            let page = self.server.conversations().list(offset, PAGE).await?;
            let is_last = page.len() < PAGE as usize;
            all.extend(page.into_iter().map(|info| (info.log, info)));
            if is_last {
                break;
            }
        }
        Ok(all.into_values().collect())
    }

    /// Is ready when the token has expired. A stream ends then.
    pub fn expiry(&self) -> tokio::time::Sleep {
        tokio::time::sleep(self.left)
    }

    fn with(token: Option<&str>, server: &Server) -> Result<Self> {
        let (access, left) = server.tokens().read(token.unwrap_or_default())?;
        Ok(Self { access, left, server: server.clone() })
    }
}

fn bearer(parts: &Parts) -> Option<&str> {
    let (scheme, token) = parts.headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

impl FromRequestParts<Server> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        Self::with(bearer(parts), server)
    }
}

/// The conversation that the path names, which the caller may open. A stream's token may be in its query.
pub(super) struct Opened<const STREAM: bool = false>(pub Conversation, pub Caller);

impl<const STREAM: bool> FromRequestParts<Server> for Opened<STREAM> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        let query = STREAM.then(|| Query::<HashMap<String, String>>::try_from_uri(&parts.uri).ok()).flatten();
        let caller = Caller::with(bearer(parts).or_else(|| Some(query.as_ref()?.get("token")?)), server)?;
        let id = Path::<String>::from_request_parts(parts, server).await;
        let Path(id) = id.map_err(|rejection| Error::Invalid(rejection.body_text()))?;
        Ok(Self(caller.open(&id).await?, caller))
    }
}
