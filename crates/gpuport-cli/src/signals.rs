//! Lets a rewrite remove its unfinished output before a signal ends the program.

use gpuport::rewrite::Interrupt;
use std::thread::JoinHandle;

pub(crate) struct Signals {
    interrupt: Interrupt,
    /// The thread that waits for a signal, and then ends the program as the signal would have.
    watcher: Option<JoinHandle<()>>,
}

impl Signals {
    pub(crate) fn watch() -> Self {
        let interrupt = Interrupt::new();
        Self {
            watcher: start_watcher(interrupt.clone()),
            interrupt,
        }
    }

    pub(crate) fn interrupt(&self) -> Interrupt {
        self.interrupt.clone()
    }

    /// Does not return if a signal has come.
    pub(crate) fn finish(self) {
        if self.interrupt.is_requested()
            && let Some(watcher) = self.watcher
        {
            let _ = watcher.join();
        }
    }
}

#[cfg(unix)]
fn start_watcher(interrupt: Interrupt) -> Option<JoinHandle<()>> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

    // While SIGXFSZ is caught, a write beyond `ulimit -f` fails as one to a full disk does.
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ]).ok()?;
    let watch = move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            interrupt.request_and_wait();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().spawn(watch).ok()
}

#[cfg(windows)]
fn start_watcher(interrupt: Interrupt) -> Option<JoinHandle<()>> {
    /// `STATUS_CONTROL_C_EXIT`, with which Windows itself would end the program.
    const ENDED_BY_CTRL_C: i32 = 0xC000_013A_u32.cast_signed();

    let (sender, presses) = std::sync::mpsc::channel();
    let on_ctrl_c = move || {
        let _ = sender.send(());
    };
    let watch = move || {
        if presses.recv().is_ok() {
            interrupt.request_and_wait();
            std::process::exit(ENDED_BY_CTRL_C);
        }
    };
    let watcher = std::thread::Builder::new().spawn(watch).ok()?;
    ctrlc::set_handler(on_ctrl_c).ok()?;
    Some(watcher)
}

#[cfg(not(any(unix, windows)))]
fn start_watcher(_: Interrupt) -> Option<JoinHandle<()>> {
    None
}
