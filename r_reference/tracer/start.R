# Run by each R process of a traced script as it starts. The tracer gets an environment of its own
# among the autoloads, where the script can neither remove it nor see it in search().
local({
  settings <- readRDS(file.path(Sys.getenv("PYPORT_JOURNAL"), "settings"))
  tracer <- new.env(parent = baseenv())
  for (file in settings$sources) sys.source(file, tracer, keep.source = FALSE)
  tracer$settings <- settings
  assign(".pyport", tracer, .AutoloadEnv)
  tracer$start_tracing()
})
