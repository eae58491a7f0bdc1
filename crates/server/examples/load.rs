//! The load for bench/server.py: a stand-in model and its clients, in one process so that they share a clock.
//!
//! Usage: load MODEL_PORT SERVER_URL SERVER_PID (streams COUNT TURNS | latency COUNT | turns SECONDS) < REPLY

use std::convert::Infallible;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::response::IntoResponse;
use axum::serve::ListenerExt;
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use weft_ui_agent::Failure;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);
/// Replaced by the time at which its token is sent, after `p` in prose and `u` in the interface.
const STAMP: char = '\0';
const TOKEN_BYTES: usize = 4;
const CLIENTS: usize = 32;

fn frame(content: &str) -> String {
    let choice = json!({"index": 0, "delta": {"content": content}, "finish_reason": null});
    format!("data: {}\n\n", json!({"object": "chat.completion.chunk", "choices": [choice]}))
}

const LAST: &str =
    "data: {\"choices\":[{\"index\":0,\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n";

/// About 500 tokens at 100 a second: 200 of prose, then 40 statements.
fn paced() -> Body {
    let names: Vec<_> = (0..40).map(|row| format!("r{row}")).collect();
    let mut tokens = vec![format!("A ~p{STAMP}~ "); 200];
    tokens.push(format!("\n<a2ui>\nroot = Column([{}])\n", names.join(", ")));
    for name in &names {
        tokens.extend(
            [name, " =", " Text", "(\"", "One", " more", &format!(" ~u{STAMP}~\")\n")].map(str::to_owned),
        );
    }
    tokens.push("</a2ui>".into());
    let frames: Vec<_> = tokens.iter().map(|token| frame(token)).chain([LAST.into()]).collect();
    let began = tokio::time::Instant::now();
    Body::from_stream(stream::iter(frames.into_iter().zip(0..)).then(move |(frame, at)| async move {
        tokio::time::sleep_until(began + Duration::from_millis(10) * at).await;
        Ok::<_, Infallible>(frame.replace("\\u0000", &START.elapsed().as_micros().to_string()))
    }))
}

async fn start_model(port: u16, whole: Option<Bytes>) -> Result<(), Failure> {
    let answer = async move |_: Bytes| {
        ([("content-type", "text/event-stream")], whole.map_or_else(paced, Body::from)).into_response()
    };
    let listener =
        tokio::net::TcpListener::bind(("127.0.0.1", port)).await?.tap_io(|it| drop(it.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
    Ok(())
}

struct Client {
    http: reqwest::Client,
    url: String,
}

impl Client {
    async fn post(&self, path: &str, body: Value) -> Result<Value, Failure> {
        let request = self.http.post(format!("{}{path}", self.url)).bearer_auth("bench").json(&body);
        Ok(request.send().await?.error_for_status()?.json().await?)
    }

    /// A new conversation, and its stream.
    async fn open(&self) -> Result<(String, reqwest::Response), Failure> {
        let path = format!("/{}", self.post("", json!({})).await?["id"].as_str().ok_or("no id")?);
        let request = self.http.get(format!("{}{path}/events", self.url)).bearer_auth("bench");
        Ok((path, request.send().await?.error_for_status()?))
    }

    /// Runs a turn, which must draw a screen, and shows `see` each run of whole events.
    async fn turn(
        &self,
        path: &str,
        events: &mut reqwest::Response,
        mut see: impl FnMut(&str),
    ) -> Result<(), Failure> {
        self.post(&format!("{path}/turns"), json!({"text": "Draw"})).await?;
        let (mut pending, mut drew) = (Vec::new(), false);
        loop {
            pending.extend_from_slice(&events.chunk().await?.ok_or("the stream ended")?);
            let whole = pending.iter().rposition(|byte| *byte == b'\n').unwrap_or(0);
            let text = String::from_utf8(pending.drain(..whole).collect())?;
            see(&text);
            drew |= text.contains("createSurface");
            if text.contains("\"status\"") {
                return if drew && text.contains("\"done\"") { Ok(()) } else { Err(text.into()) };
            }
        }
    }
}

/// The server's resident bytes, and the seconds of CPU that it has used.
fn usage(pid: &str) -> Result<(f64, f64), Failure> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let fields: Vec<f64> = stat.split(' ').map(|field| field.parse().unwrap_or_default()).collect();
    Ok((fields[23] * 4096.0, (fields[13] + fields[14]) / 100.0))
}

async fn streams(client: &Client, pid: &str, count: usize, with_turn: bool) -> Result<Value, Failure> {
    let before = usage(pid)?.0;
    let open = stream::iter(0..count).map(async |_| {
        let (path, mut events) = client.open().await?;
        if with_turn {
            client.turn(&path, &mut events, |_| {}).await?;
        }
        Ok::<_, Failure>(events)
    });
    let open: Vec<_> = open.buffer_unordered(CLIENTS).try_collect().await?;
    Ok(json!({"bytes": (usage(pid)?.0 - before) / open.len() as f64}))
}

async fn latency(client: &Client, pid: &str, count: u32) -> Result<Value, Failure> {
    let opened: Vec<_> = stream::iter(0..count).then(|_| client.open()).try_collect().await?;
    let (began, cpu) = (Instant::now(), usage(pid)?.1);
    let turns = opened.into_iter().zip(0..).map(async |((path, mut events), at)| {
        tokio::time::sleep(Duration::from_millis(500) * at / count).await;
        let (mut delays, mut latest) = (Vec::new(), 0);
        let see = |text: &str| {
            let now = START.elapsed().as_micros();
            let stamps =
                text.split('~').filter_map(|it| Some((it.starts_with('p'), it.get(1..)?.parse().ok()?)));
            for (is_prose, sent) in stamps {
                delays.extend((sent > latest).then_some((now - sent, is_prose)));
                latest = latest.max(sent);
            }
        };
        client.turn(&path, &mut events, see).await.map(|()| delays)
    });
    let mut delays = try_join_all(turns).await?.concat();
    delays.sort_unstable();
    let quantile = |share: f64, prose_only: bool| {
        let kept: Vec<_> = delays.iter().filter(|(_, is_prose)| *is_prose || !prose_only).collect();
        kept[(kept.len() as f64 * share) as usize].0 as f64 / 1000.0
    };
    let cores = (usage(pid)?.1 - cpu) / began.elapsed().as_secs_f64();
    Ok(
        json!({"p50": quantile(0.5, false), "p99": quantile(0.99, false), "prose p99": quantile(0.99, true), "cores": cores}),
    )
}

async fn turns(client: &Client, pid: &str, seconds: u64) -> Result<Value, Failure> {
    let (began, cpu) = (Instant::now(), usage(pid)?.1);
    let clients = (0..CLIENTS).map(async |_| {
        let mut done = 0.0;
        while began.elapsed().as_secs() < seconds {
            let (path, mut events) = client.open().await?;
            client.turn(&path, &mut events, |_| {}).await?;
            done += 1.0;
        }
        Ok::<_, Failure>(done)
    });
    let done: f64 = try_join_all(clients).await?.into_iter().sum();
    Ok(json!({"rate": done / began.elapsed().as_secs_f64(), "cpu": (usage(pid)?.1 - cpu) / done}))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Failure> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [port, url, pid, job @ ..] = &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] else {
        return Err("see the usage at the top of load.rs".into());
    };
    let reply: Vec<_> = std::io::read_to_string(std::io::stdin())?.chars().collect();
    let whole = reply.chunks(TOKEN_BYTES).map(|token| frame(&String::from_iter(token))).chain([LAST.into()]);
    start_model(port.parse()?, (!reply.is_empty()).then(|| whole.collect::<String>().into())).await?;
    weft_ui_agent::install_tls();
    let client = Client {
        http: reqwest::Client::builder().no_proxy().build()?,
        url: format!("{url}/api/conversations"),
    };
    let result = match job {
        ["streams", count, turns] => streams(&client, pid, count.parse()?, *turns != "0").await?,
        ["latency", count] => latency(&client, pid, count.parse()?).await?,
        ["turns", seconds] => turns(&client, pid, seconds.parse()?).await?,
        _ => return Err("the jobs are streams, latency and turns".into()),
    };
    println!("{result}");
    Ok(())
}
