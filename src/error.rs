/// Why something could not be done. The text names the place and the cause, and says what to try.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

/// A result whose error is fit to show to a person.
pub type Result<T> = std::result::Result<T, Error>;

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Error(error.to_string())
    }
}

macro_rules! fail {
    ($($words:tt)*) => { return Err($crate::error::Error(format!($($words)*))) };
}
pub(crate) use fail;
