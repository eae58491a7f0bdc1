//! The answer of a provider that is spoken to directly, a line at a time.

use std::io;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use reqwest::RequestBuilder;
use tokio_util::bytes::{Buf, BytesMut};
use tokio_util::codec::{Decoder, FramedRead};
use tokio_util::io::StreamReader;
use weft_ui::limits::REPLY_BYTES;

use super::retry::Trouble;
use crate::http::{json_or_text, root_cause};

/// What `read` makes of each line. An answer that ends cleanly is followed by `closing`, which ends its last.
pub(super) async fn lines<T>(
    post: RequestBuilder,
    closing: &'static str,
    read: impl FnMut(&str) -> Result<Option<T>, Trouble>,
) -> Result<impl Stream<Item = Result<T, Trouble>>, Trouble> {
    let response = post.send().await.map_err(|error| Trouble::Network(root_cause(&error)))?;
    if !response.status().is_success() {
        let (status, headers) = (response.status(), response.headers().clone());
        let body = json_or_text(&response.text().await.unwrap_or_default());
        return Err(Trouble::status(status, &headers, &body));
    }
    let bytes = response.bytes_stream().map_err(|error| io::Error::other(root_cause(&error)));
    let bytes = bytes.chain(stream::iter([Ok(closing.into())]));
    Ok(FramedRead::new(StreamReader::new(bytes), Lines { read, searched: 0 }))
}

/// Lends each line, which tokio's own codec would copy.
struct Lines<F> {
    read: F,
    /// Bytes at the start of the buffer that end no line.
    searched: usize,
}

impl<T, F: FnMut(&str) -> Result<Option<T>, Trouble>> Decoder for Lines<F> {
    type Item = T;
    type Error = Trouble;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<T>, Trouble> {
        while let Some(found) = memchr::memchr(b'\n', &buffer[self.searched..]) {
            let end = std::mem::take(&mut self.searched) + found;
            let line = str::from_utf8(&buffer[..end])
                .map_err(|_| Trouble::Other("its stream is not UTF-8".into()))?;
            let item = (self.read)(line.trim_end_matches('\r'))?;
            buffer.advance(end + 1);
            if item.is_some() {
                return Ok(item);
            }
        }
        self.searched = buffer.len();
        match buffer.len() > REPLY_BYTES {
            true => Err(Trouble::Other(format!("it sent a line of over {REPLY_BYTES} bytes"))),
            false => Ok(None),
        }
    }
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        Self::Network(error.to_string())
    }
}
