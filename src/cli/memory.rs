//! Running out of memory is a refusal with exit status 2, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

const MESSAGE: &str =
    "tracelore: The memory ran out. Give the command more, split the log, or ask for fewer results.\n";

struct Refusing;

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

#[inline]
fn or_refuse(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { refuse() } else { memory }
}

#[cold]
fn refuse() -> ! {
    static IS_REFUSING: AtomicBool = AtomicBool::new(false);
    // Cleaning up may allocate, and fail again.
    if !IS_REFUSING.swap(true, Ordering::Relaxed) {
        _ = std::io::stderr().write_all(MESSAGE.as_bytes());
        crate::output::remove_unfinished();
    }
    std::process::exit(2)
}

// SAFETY: each method hands its arguments to `System` unchanged, and returns its answer or does not return.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_refuse(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_refuse(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_refuse(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}
