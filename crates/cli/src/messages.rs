//! What the commands that read a file of messages say alike.

use weft_ui::Diagnostic;
use weft_ui::diagnostic::Code;

/// The fault of a file that has none.
pub fn none() -> Diagnostic {
    Diagnostic::fault(Code::Syntax, "there are no messages", "Write one a line.")
}
