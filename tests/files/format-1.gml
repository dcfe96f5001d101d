graph [
  directed 1
  multigraph 1
  sigspec "{&#34;sigspec&#34;: 1, &#34;multigraph&#34;: true, &#34;json_ids&#34;: true, &#34;graph&#34;: {&#34;name&#34;: &#34;sample&#34;, &#34;spectrum_info&#34;: {&#34;format&#34;: 1, &#34;dim&#34;: 2}}, &#34;nodes&#34;: {&#34;community&#34;: [&#34;community&#34;, false], &#34;spectrum&#34;: [&#34;spectrum&#34;, true], &#34;sparse&#34;: [&#34;sparse&#34;, true], &#34;x_id&#34;: [&#34;id&#34;, false], &#34;flag&#34;: [&#34;flag&#34;, true], &#34;pair&#34;: [&#34;pair&#34;, true]}, &#34;edges&#34;: {&#34;weight&#34;: [&#34;weight&#34;, false], &#34;x_None&#34;: [null, false], &#34;years&#34;: [&#34;years&#34;, true]}}"
  node [
    id 0
    label "1"
    community 0
    spectrum "[0.5, -1.0]"
    sparse "{&#34;$dict&#34;: [[3, 0.25]]}"
    x_id "reserved"
  ]
  node [
    id 1
    label "&#34;Zo\u00eb&#34;"
    community 1
    flag "true"
    pair "{&#34;$tuple&#34;: [1, 2]}"
  ]
  edge [
    source 0
    target 1
    key 0
    weight 2.5
    x_None "work"
  ]
  edge [
    source 0
    target 1
    key 1
    weight 1.0
    x_None "lunch"
    years "[2020]"
  ]
]
