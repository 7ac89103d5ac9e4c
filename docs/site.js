// The search takes a leading hyphen to mean "without", so --flag would find nothing.
document.querySelector(".md-search__input").addEventListener("input", ({ target }) => {
  const query = target.value.replace(/(^|\s)--(?=\w)/g, "$1");
  if (query !== target.value) target.value = query;
});
