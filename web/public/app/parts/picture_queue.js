// A browser opens six connections to a server. Pictures that have yet to be made would take them
// all, and a search or a seek would wait behind them.
const MOST_AT_ONCE = 4;
const MOST_BESIDE_A_VIDEO = 1;

/** @type {Map<Element, string>} */
const addresses = new Map();
/** @type {Set<Element>} */
const near = new Set();
/** @type {Set<Element>} */
const loading = new Set();

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && addresses.has(target)) near.add(target);
      else near.delete(target);
    }
    loadMore();
  },
  { rootMargin: "100%" },
);

/**
 * Gives a picture its address once it is near the screen and has its turn.
 * @param {HTMLImageElement} image
 * @param {string} address
 * @returns {() => void} Gives up the turn.
 */
export function loadInTurn(image, address) {
  const over = new AbortController();
  const leave = () => {
    over.abort();
    withdraw(image);
    if (loading.delete(image)) loadMore();
  };
  for (const end of ["load", "error"]) image.addEventListener(end, leave, { signal: over.signal });
  addresses.set(image, address);
  observer.observe(image);
  return () => {
    image.removeAttribute("src");
    leave();
  };
}

// A picture may take as long to make as a seek takes to land, so none begins during one.
for (const end of ["seeked", "emptied", "error"]) document.addEventListener(end, loadMore, true);

function loadMore() {
  const video = document.querySelector("video");
  if (video?.seeking && !video.error) return;
  for (const image of near) {
    if (loading.size >= (video ? MOST_BESIDE_A_VIDEO : MOST_AT_ONCE)) return;
    loading.add(image);
    image.setAttribute("src", addresses.get(image) ?? "");
    withdraw(image);
  }
}

/** @param {Element} image */
function withdraw(image) {
  observer.unobserve(image);
  addresses.delete(image);
  near.delete(image);
}
