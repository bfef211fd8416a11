//! Threads, if the caller asked for them. They start when there is first more than one thing to do.

#[cfg(feature = "threads")]
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};

/// As much as a main thread has, since archives and PTX are read recursively.
#[cfg(feature = "threads")]
const STACK_SIZE: usize = 8 << 20;
/// Few images are larger, and their memory is better given back.
const LARGEST_SPARE_BUFFER: usize = 64 << 20;

pub(crate) struct Workers {
    /// 0 is one for each core, which rayon counts only when the pool starts.
    jobs: usize,
    /// It holds `None` if the system would not start the threads.
    #[cfg(feature = "threads")]
    pool: std::sync::OnceLock<Option<rayon::ThreadPool>>,
    /// Memory to decompress into, at most one for each thread.
    spare_buffers: Mutex<Vec<Vec<u8>>>,
}

impl Workers {
    /// Without a number of jobs, all work is done on the caller's thread.
    pub(crate) fn new(jobs: Option<usize>) -> Self {
        Self {
            jobs: jobs.unwrap_or(1),
            #[cfg(feature = "threads")]
            pool: std::sync::OnceLock::new(),
            spare_buffers: Mutex::default(),
        }
    }

    /// Lends `work` a buffer that earlier work may have used.
    pub(crate) fn with_buffer<T>(&self, work: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let spares = || {
            self.spare_buffers
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let mut buffer = spares().pop().unwrap_or_default();
        let result = work(&mut buffer);
        if buffer.capacity() <= LARGEST_SPARE_BUFFER {
            spares().push(buffer);
        }
        result
    }

    /// Whether work may be shared at all.
    pub(crate) fn are_several(&self) -> bool {
        cfg!(feature = "threads") && self.jobs != 1
    }

    /// The results are in the order of the items, whatever the number of threads.
    pub(crate) fn map<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> U + Send + Sync,
    ) -> Vec<U> {
        #[cfg(feature = "threads")]
        if items.len() > 1
            && let Some(pool) = self.pool()
        {
            // Items differ a thousandfold in size, so each is a task of its own.
            return pool.install(|| items.into_par_iter().with_max_len(1).map(work).collect());
        }
        items.into_iter().map(work).collect()
    }

    #[cfg(feature = "threads")]
    fn pool(&self) -> Option<&rayon::ThreadPool> {
        if self.jobs == 1 {
            return None;
        }
        let start = || {
            rayon::ThreadPoolBuilder::new()
                .num_threads(self.jobs)
                .stack_size(STACK_SIZE)
                .build()
                .ok()
        };
        self.pool.get_or_init(start).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::thread;

    #[test]
    fn results_keep_the_order_of_the_items() {
        let items: Vec<u32> = (0..200).collect();
        let results = Workers::new(Some(3)).map(items.clone(), |item| item);
        assert_eq!(results, items);
    }

    #[test]
    fn a_single_item_stays_on_the_callers_thread() {
        let threads = Workers::new(Some(3)).map(vec![()], |()| thread::current().id());
        assert_eq!(threads, [thread::current().id()]);
    }
}
