//! The module that the page's worker calls. Unpacked files are blobs, which the browser may keep on disk.

use crate::{Shelf, Unpacker};
use std::io::{self, Read, Seek, SeekFrom, Write};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, File, FileReaderSync};

const PART_BYTES: usize = 8 << 20;

fn refused(_: JsValue) -> io::Error {
    io::Error::other("the browser cannot read or hold the file. Unpack it first, or use the tracelore command")
}

#[derive(Clone)]
struct BlobFile {
    blob: Blob,
    position: u64,
}

impl Read for BlobFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position as f64;
        let slice = self.blob.slice_with_f64_and_f64(start, start + buffer.len() as f64);
        let bytes = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice)).map_err(refused)?;
        let bytes = js_sys::Uint8Array::new(&bytes);
        bytes.copy_to(&mut buffer[..bytes.length() as usize]);
        self.position += u64::from(bytes.length());
        Ok(bytes.length() as usize)
    }
}

impl Seek for BlobFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = crate::archive::position_after(to, self.position, self.blob.size() as u64)?;
        Ok(self.position)
    }
}

#[derive(Default)]
struct Blobs {
    parts: js_sys::Array,
    pending: Vec<u8>,
}

impl Write for Blobs {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.extend_from_slice(bytes);
        if self.pending.len() >= PART_BYTES {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let bytes = js_sys::Array::of1(&js_sys::Uint8Array::from(&*self.pending));
        self.parts.push(&Blob::new_with_u8_array_sequence(&bytes).map_err(refused)?.into());
        self.pending.clear();
        Ok(())
    }
}

impl Shelf for Blobs {
    type File = BlobFile;

    fn seal(&mut self) -> io::Result<BlobFile> {
        self.flush()?;
        let parts = std::mem::take(&mut self.parts);
        Ok(BlobFile { blob: Blob::new_with_blob_sequence(&parts).map_err(refused)?, position: 0 })
    }
}

/// The files with each container replaced by what it holds. One that ends early has the cause as its `damage`.
#[wasm_bindgen]
pub fn unpack(files: Vec<File>) -> Result<Vec<File>, JsValue> {
    let (mut unpacker, mut unpacked) = (Unpacker::new(Blobs::default()), Vec::new());
    for outer in files {
        let members = unpacker.unpack(outer.name(), BlobFile { blob: outer.clone().into(), position: 0 });
        for member in members.map_err(|error| JsError::new(&format!("{}: {error}", outer.name())))? {
            let file = File::new_with_blob_sequence(&js_sys::Array::of1(&member.file.blob), &member.name)?;
            js_sys::Reflect::set(&file, &"damage".into(), &member.damage.into())?;
            unpacked.push(file);
        }
    }
    Ok(unpacked)
}
