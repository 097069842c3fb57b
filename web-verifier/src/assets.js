/**
 * One of the page's own files. The single-file page holds them; the folder has them beside it.
 * @param {string} path
 * @returns {Promise<Blob>}
 */
export async function asset(path) {
  const embedded = document.querySelector(`script[data-asset="${path}"]`)?.textContent;
  if (embedded) {
    const binary = atob(embedded);
    const bytes = new Uint8Array(binary.length);
    for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
    return new Blob([bytes]);
  }
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path} could not be loaded (HTTP ${response.status})`);
  return response.blob();
}
