// A browser that blocks other sites' cookies denies its storage to a course page's frame.

/**
 * @param {"localStorage" | "sessionStorage"} name
 * @returns {Pick<Storage, "getItem" | "setItem" | "removeItem">}
 */
function orNothing(name) {
  try {
    return window[name];
  } catch {
    return { getItem: () => null, setItem() {}, removeItem() {} };
  }
}

export const browserStorage = orNothing("localStorage");
export const tabStorage = orNothing("sessionStorage");
