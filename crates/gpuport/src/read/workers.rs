//! Threads, if the caller asked for them. They start when there is first more than one thing to do.

pub(crate) struct Workers {
    /// 0 is one for each core, which rayon counts only when the pool starts.
    jobs: usize,
    #[cfg(feature = "threads")]
    pool: std::sync::OnceLock<Option<rayon::ThreadPool>>,
}

impl Workers {
    pub(crate) fn new(jobs: Option<usize>) -> Self {
        Self {
            jobs: jobs.unwrap_or(1),
            #[cfg(feature = "threads")]
            pool: Default::default(),
        }
    }

    /// The results are in the order of the items, whatever the number of threads.
    pub(crate) fn map<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> U + Send + Sync,
    ) -> Vec<U> {
        #[cfg(feature = "threads")]
        if self.jobs != 1 && items.len() > 1 {
            use rayon::prelude::*;
            let start = || {
                rayon::ThreadPoolBuilder::new()
                    .num_threads(self.jobs)
                    .stack_size(8 << 20)
                    .build()
                    .ok()
            };
            if let Some(pool) = self.pool.get_or_init(start) {
                return pool.install(|| items.into_par_iter().with_max_len(1).map(work).collect());
            }
        }
        items.into_iter().map(work).collect()
    }
}
