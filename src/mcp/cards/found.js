// What `media_search` found.

start((result) => [
  header("Films and music", result),
  result.error ? problem(result.error.message) : !list(result.items).length && el("p", {}, result.spoken ?? `Titles ${NOT_REPORTED}`),
  carousel(list(result.items)),
  el("small", {}, `Source: ${result.dataSource ?? NOT_REPORTED}`),
]);
