//! The answer of a provider that is spoken to directly, a line at a time.

use std::io;

use futures::{Stream, TryStreamExt};
use reqwest::RequestBuilder;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;
use weft_ui::limits::REPLY_BYTES;

use super::retry::Trouble;
use crate::http::{json_or_text, root_cause};

pub(super) async fn lines(
    post: RequestBuilder,
) -> Result<impl Stream<Item = Result<String, Trouble>>, Trouble> {
    let response = post.send().await.map_err(|error| Trouble::Network(root_cause(&error)))?;
    if !response.status().is_success() {
        let (status, headers) = (response.status(), response.headers().clone());
        let body = json_or_text(&response.text().await.unwrap_or_default());
        return Err(Trouble::status(status, &headers, &body));
    }
    let bytes = response.bytes_stream().map_err(|error| io::Error::other(root_cause(&error)));
    let lines = FramedRead::new(StreamReader::new(bytes), LinesCodec::new_with_max_length(REPLY_BYTES));
    Ok(lines.map_err(|error| Trouble::Network(error.to_string())))
}
