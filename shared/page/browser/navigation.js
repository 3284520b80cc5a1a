// A link within the page opens what it leads to, and a button switches between light and dark.

function reveal(fragment) {
  const id = decodeURIComponent(fragment.slice(1));
  if (!document.getElementById(id))
    for (const box of document.querySelectorAll(".table")) box.dispatchEvent(new Event("wanted"));
  const target = document.getElementById(id);
  if (!target) return;
  target.classList.remove("more");
  const details = target.matches("tr")
    ? target.querySelector("details")
    : target.closest("details");
  if (details) details.open = true;
  target.scrollIntoView();
  (details?.querySelector("summary") ?? target).focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => {
  const fragment = target.closest("a[href^='#']")?.getAttribute("href");
  if (fragment) reveal(fragment);
});
if (/^#[\w.-]+$/.test(location.hash)) reveal(location.hash);

const theme = document.getElementById("theme");
theme.hidden = false;
theme.onclick = () => {
  const { style } = document.documentElement;
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || usual) === "dark" ? "light" : "dark";
};
