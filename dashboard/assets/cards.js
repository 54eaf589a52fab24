// Shows the cards that Python drew, and reports clicks on them. As one element it draws several
// times as fast as a widget for each card.
export default function ({ data, parentElement, setTriggerValue }) {
  const grid = parentElement.querySelector(".cards");
  const boxes = () => [...grid.querySelectorAll("input")];
  if (grid.drawn !== data.round + data.html) {
    grid.drawn = data.round + data.html;
    grid.innerHTML = data.html;
    for (const box of boxes()) box.checked = data.selected.includes(box.value);
  }
  grid.onchange = () => setTriggerValue("ticked", boxes().map((box) => [box.value, box.checked]));
  grid.onclick = (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    setTriggerValue("opened", link.dataset.id);
  };
}
