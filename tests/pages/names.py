MARKUP = "</script><img src=x><a href='x'>&amp;</a>"  # both HTML and plotly's imitation of it
