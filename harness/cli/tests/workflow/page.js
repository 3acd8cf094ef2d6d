// Uses the page as a reader does, and replaces it by a record of what could be seen.
{
  const all = selector => [...document.querySelectorAll(selector)], seen = [];
  const record = (step, ...values) => seen.push(`${step}: ${values.join(" ")}\n`);
  const list = step => record(step, ...all("#changes tbody button").filter(b => b.checkVisibility()).map(b => b.textContent));
  const click = name => all(`[name=${name}]`)[0].click();
  const enter = (name, value) => {
    Object.assign(all(`[name=${name}]`)[0], { value }).dispatchEvent(new Event("input", { bubbles: true }));
  };

  list("start");
  click("noise"), list("noise");
  enter("text", "ADD.S32"), list("search"), enter("text", "");
  enter("arch", "nvptx64"), list("target");
  click("wrong"), list("wrong"), click("wrong");
  const growth = all("th button").find(button => button.textContent === "Growth");
  growth.click(), growth.click(), list("by growth");

  const row = all("#changes tbody").find(row => !row.hidden), isOpen = () => row.querySelector("pre").checkVisibility();
  record("open", isOpen(), (row.querySelector("button").click(), isOpen()));
  record("title", document.title.startsWith("litdiff"));
  record("markup", all("table img, table b, table script").length);
  const text = all("#changes")[0].textContent;
  record("text", ...["<b>&amp;.ll", "</pre><img src=x>", "<script>document.title"].map(part => text.includes(part)));
  record("summary", ...[...all("#summary tr")[2].cells].map(cell => cell.textContent));
  document.body.textContent = seen.join("");
}
