//! An agent that answers with live A2UI screens.
