// What a reader does with a page. report_test.sh adds this and one call of `report` to a page.

const errors = [];
addEventListener('error', (event) => errors.push(event.message));

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const names = (section) => texts(`#${section} .opener`);

function press(selector, words) {
  all(selector).find((element) => element.textContent.startsWith(words)).click();
}

function key(name) {
  document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key: name, bubbles: true}));
}

function search(words) {
  key('/');
  document.activeElement.value = words;
  document.activeElement.dispatchEvent(new Event('input'));
}

// Opens every tab, row and box, and returns all the text that was ever shown.
function openEverything() {
  const pressed = new Set();
  let shown = '';
  for (let next; (next = ['.box', '.opener', '.panel [role=tab]', '[role=tab]'].flatMap(all).find((each) => !pressed.has(each)));) {
    pressed.add(next);
    next.click();
    shown += (next.closest('.tabs, .graph') ?? next.closest('tr').nextSibling).textContent;
    errors.push(...all('img, iframe, b, main script').map((element) => `injected ${element.tagName}`));
  }
  return shown + document.querySelector('main').textContent;
}

// Replaces the page with the JSON of what `look` returns.
function report(look) {
  const seen = look();
  document.documentElement.textContent =
    `@@${encodeURIComponent(JSON.stringify({...seen, errors, attacked: window.attacked ?? false}))}@@`;
}
