//! A browser's file as a source, read in chunks within a worker.

use crate::Source;
use std::io::{self, Read};

/// Each call into the browser costs about as much as reading 300 kB.
const FILE_CHUNK: usize = 8 << 20;

struct FileReader {
    file: web_sys::File,
    offset: f64,
    chunk: js_sys::Uint8Array,
    used: u32,
    /// Doubles up to [`FILE_CHUNK`], so that a look at a few lines reads little.
    next_size: usize,
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.used == self.chunk.length() && self.offset < self.file.size() {
            let slice = self.file.slice_with_f64_and_f64(self.offset, self.offset + self.next_size as f64);
            let bytes = slice.and_then(|slice| web_sys::FileReaderSync::new()?.read_as_array_buffer(&slice));
            let bytes = bytes.map_err(|_| {
                io::Error::other("the browser can no longer read the file, which may have changed; open it again")
            })?;
            (self.chunk, self.used, self.next_size) =
                (js_sys::Uint8Array::new(&bytes), 0, FILE_CHUNK.min(2 * self.next_size));
            self.offset += f64::from(self.chunk.length());
        }
        let count = buffer.len().min((self.chunk.length() - self.used) as usize);
        self.chunk.subarray(self.used, self.used + count as u32).copy_to(&mut buffer[..count]);
        self.used += count as u32;
        Ok(count)
    }
}

impl Source for web_sys::File {
    fn name(&self) -> String {
        web_sys::File::name(self)
    }

    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        // The unpacking module marks a file that ends early.
        let damage = js_sys::Reflect::get(self, &"damage".into()).ok().and_then(|cause| cause.as_string());
        let reader = FileReader {
            file: self.clone(),
            offset: offset as f64,
            chunk: js_sys::Uint8Array::new_with_length(0),
            used: 0,
            next_size: 1 << 19,
        };
        Ok(Box::new(reader.chain(crate::read::Failing(damage.map(io::Error::other)))))
    }
}

/// Whether the file is an archive or the like, which the engine does not unpack itself. For a Web Worker.
#[wasm_bindgen::prelude::wasm_bindgen(js_name = isContainer)]
pub fn is_container(file: &web_sys::File) -> bool {
    crate::read::is_container(file)
}
