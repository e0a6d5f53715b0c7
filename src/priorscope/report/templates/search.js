// Typing in a search box opens the folds below it that hold a match, and marks those lines.
for (const box of document.querySelectorAll("input[type=search]")) {
  const count = box.nextElementSibling, whole = box.parentElement.nextElementSibling;
  box.addEventListener("input", () => {
    const wanted = box.value.trim().toLowerCase();
    for (const fold of whole.querySelectorAll("details")) fold.open = false;
    let found = 0;
    for (const line of whole.querySelectorAll("p")) {
      const match = wanted !== "" && line.textContent.toLowerCase().includes(wanted);
      line.classList.toggle("found", match);
      found += match;
      for (let fold = line; match && fold !== whole.parentElement; fold = fold.parentElement) {
        fold.open = true;
      }
    }
    count.textContent = wanted ? `${found} found` : "";
  });
}
