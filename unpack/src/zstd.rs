//! A zstd file is any number of frames, of which the decoder reads one.

use ruzstd::decoding::StreamingDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use std::io::{self, BufRead, Read, Write};

pub fn decode(mut stream: impl BufRead, out: &mut dyn Write) -> io::Result<()> {
    while !stream.fill_buf()?.is_empty() {
        let skipped = match StreamingDecoder::new(&mut stream) {
            Ok(mut frame) => io::copy(&mut frame, out).map(|_| 0)?,
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => length,
            Err(error) => return Err(io::Error::other(error.to_string())),
        };
        io::copy(&mut stream.by_ref().take(skipped.into()), &mut io::sink())?;
    }
    Ok(())
}
