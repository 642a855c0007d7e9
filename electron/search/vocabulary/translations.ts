/** Many tool servers describe themselves in Chinese alone. Each group is an English word and its translations. */
export const TRANSLATIONS = `
  create 创建 添加 生成; get 获取 读取; list 列出 列表; search 搜索 查询 查找; update 更新 修改 编辑;
  delete 删除; save 保存 写入; send 发送; start 启动 运行 执行; stop 停止;
  cancel 取消; close 关闭; copy 复制; move 移动; merge 合并;
  convert 转换; calculate 计算; check 检查 验证; analyze 分析; summarize 摘要 总结;
  compare 比较; recommend 推荐; download 下载; upload 上传; extract 提取;
  notify 通知; deploy 部署 发布; buy 购买 购物; pay 支付; learn 学习 教育;
  translate 翻译; login 登录; folder 目录; file 文件; documentation 文档;
  repository 仓库; task 任务; user 用户; customer 客户; company 公司 企业;
  settings 配置 设置; database 数据; spreadsheet 表格; image 图片; video 视频;
  audio 音频 语音; music 音乐; chart 图表; website 网页 网站; link 链接;
  email 邮件; message 消息; comment 评论; article 文章; paper 论文;
  news 新闻 资讯; calendar 日历; meeting 会议; category 分类; status 状态;
  information 信息; detail 详情 详细; statistics 统计; history 历史; latest 最新;
  current 当前; popular 热门; code 代码; price 价格; discount 优惠;
  product 产品 商品; stock 股票; finance 财经 金融; location 位置 地址; route 路线;
  travel 旅游; hotel 酒店; flight 航班; train 火车; car 汽车;
  recipe 菜谱; game 游戏; weather 天气; map 地图; health 健康;
  sport 体育; movie 电影; book 图书; time 时间; date 日期;`;
